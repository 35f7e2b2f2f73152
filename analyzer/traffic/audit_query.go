package traffic

import (
	"bytes"
	"cmp"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"github.com/valyala/fastjson"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/query"
	"github.com/firedrill/firedrill/target/tracefile"
	"github.com/firedrill/firedrill/target/wire"
)

const maxCachedQueries = 10_000

func (p *parser) query(kind tracefile.Kind, request *fastjson.Value, keys []*fastjson.Value) error {
	r, aggregated := &p.record, request.Get("structuredAggregationQuery")
	structured := cmp.Or(request.Get("structuredQuery"), aggregated.Get("structuredQuery"))
	database, _, err := wire.Split(string(request.GetStringBytes("parent")))
	if err != nil {
		return errQuery
	}
	r.Database, r.Skipped = string(database), countOf(structured.Get("offset"))
	if structured != nil {
		r.Query = p.shapeOf(structured, aggregated)
	} else if collection := request.GetStringBytes("collectionId"); len(collection) > 0 { // a listing
		r.Query = &query.Query{Collection: string(collection), Limit: query.NoLimit}
	}
	if r.Query == nil || r.Query.Collection == "" {
		return errQuery
	}
	if aggregated != nil {
		r.Unnamed, keys = 0, nil
	}
	returned := max(r.Unnamed, len(keys))
	if p.documents(keys) != nil { // they were not documents after all
		r.Documents = r.Documents[:0]
	}
	r.Unnamed = returned - len(r.Documents)
	p.emitRead(kind, request, returned)
	return nil
}

// shapeOf returns a query with stand-ins for its values, or nil. A log may or may not have those, and few shapes are left without them.
func (p *parser) shapeOf(structured, aggregated *fastjson.Value) *query.Query {
	for _, key := range []string{"offset", "limit", "startAt", "endAt", "select"} {
		structured.Del(key)
	}
	replaceOperands(structured.Get("where"))
	if nearest := structured.Get("findNearest"); nearest != nil && !nearest.Exists("queryVector", "mapValue") {
		return nil // its index depends on the vector's length
	}
	p.key = cmp.Or(aggregated, structured).MarshalTo(p.key[:0])
	if q, known := p.queries[string(p.key)]; known {
		return q
	}
	if p.queries == nil || len(p.queries) >= maxCachedQueries {
		p.queries = map[string]*query.Query{}
	}
	q := decodeQuery(p.key, aggregated != nil)
	p.queries[string(p.key)] = q
	return q
}

// The stand-ins are shared between parsers. Only writing them out is safe, since reading one may unescape it in place.
var (
	oneValue   = fastjson.MustParse(`{"integerValue":1}`)
	someValues = fastjson.MustParse(`{"arrayValue":{"values":[{"integerValue":1}]}}`)
	someName   = fastjson.MustParse(`{"referenceValue":"` + standInParent + `/c/d"}`)
	someNames  = fastjson.MustParse(`{"arrayValue":{"values":[` + someName.String() + `]}}`)
)

const standInParent = "projects/p/databases/d/documents"

func replaceOperands(filter *fastjson.Value) {
	for _, inner := range filter.GetArray("compositeFilter", "filters") {
		replaceOperands(inner)
	}
	test := filter.Get("fieldFilter")
	one, several := oneValue, someValues
	if string(test.GetStringBytes("field", "fieldPath")) == document.NameField {
		one, several = someName, someNames
	}
	if op := test.GetStringBytes("op"); bytes.HasSuffix(op, []byte("IN")) || bytes.HasSuffix(op, []byte("ANY")) {
		test.Set("value", several)
	} else {
		test.Set("value", one)
	}
}

func decodeQuery(text []byte, aggregated bool) *query.Query {
	message, lenient := &pb.StructuredAggregationQuery{}, protojson.UnmarshalOptions{DiscardUnknown: true}
	if !aggregated {
		text = []byte(`{"structuredQuery":` + string(text) + "}")
	}
	if lenient.Unmarshal(text, message) != nil {
		return nil
	}
	_, q, err := wire.Query(standInParent, message.GetStructuredQuery())
	for i := 0; err == nil && i < len(message.GetAggregations()); i++ {
		var aggregation query.Aggregation
		aggregation, err = wire.Aggregation(message.GetAggregations()[i])
		q.Aggregations = append(q.Aggregations, aggregation)
	}
	if err != nil {
		return nil
	}
	return q
}
