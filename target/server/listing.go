package server

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/query"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/target/wire"
)

const (
	defaultPageSize = 300
	// Production makes no partition with fewer documents than about this.
	minPartition = 128
)

// browse runs do under the lock, on what a call's consistency sees.
func (s *Server) browse(ctx context.Context, c *call, do func(*target.Browser) error) error {
	return s.withDatabase(string(c.database), func(now time.Duration, db *database) error {
		c.db = db
		if err := s.applyConsistency(ctx, now, c); err != nil {
			return err
		}
		if c.Transaction != nil {
			if c.Transaction.Ended() {
				return errNoTransaction
			}
			c.ReadTime, c.Stale = c.Transaction.ReadTime()
		}
		browser, outcome := db.Browse(now, c.Stale, c.ReadTime)
		if outcome.Code != trace.OK {
			return errorOf(outcome)
		}
		c.time = browser.Time
		return do(browser)
	})
}

// lockFound reads again, in a call's transaction, the documents that it browsed, which locks them.
func (s *Server) lockFound(ctx context.Context, c *call) error {
	if c.inside == nil || len(c.documents) == 0 {
		return nil
	}
	again := &call{database: c.database, consistency: consistency{transaction: c.inside.token()}}
	again.Op = trace.Lookup
	for _, d := range c.documents {
		again.Gets = append(again.Gets, target.Get{Name: d.Name})
	}
	err := s.do(ctx, again)
	c.documents, c.time = again.documents, again.time
	return err
}

var errPageToken = invalid(errors.New("the page token is not valid"))

// children visits the names one segment longer than parent that have a document
// at or under them, from the one after token. It returns the token for the next page.
func children(b *target.Browser, parent document.Name, token string, size int32, visit func(child document.Name, first target.Document) (counts bool)) (next string, err error) {
	from, err := base64.RawURLEncoding.DecodeString(token)
	if err != nil || token != "" && !bytes.HasPrefix(from, parent) {
		return "", errPageToken
	}
	from = []byte(max(string(from), string(parent)+"\x00")) // past the parent itself
	for left := cmp.Or(max(size, 0), defaultPageSize); ; {
		first, ok := b.Seek(parent, string(from))
		if !ok {
			return "", nil
		}
		if left == 0 {
			return base64.RawURLEncoding.EncodeToString(from), nil
		}
		segment, _ := first.Name[len(parent):].Cut()
		child := first.Name[:len(parent)+len(segment)]
		if from = append(slices.Clone(child), 0xff); visit(child, first) {
			left--
		}
	}
}

// ListCollectionIds implements the RPC.
func (s *Server) ListCollectionIds(ctx context.Context, request *pb.ListCollectionIdsRequest) (*pb.ListCollectionIdsResponse, error) { //nolint:revive // the API's name
	d, parent, err := wire.Parent(request.GetParent())
	if err != nil {
		return nil, invalid(err)
	}
	response := &pb.ListCollectionIdsResponse{}
	return response, s.browse(ctx, &call{database: d, consistency: consistency{readTime: request.GetReadTime()}}, func(b *target.Browser) (err error) {
		response.NextPageToken, err = children(b, parent, request.GetPageToken(), request.GetPageSize(), func(child document.Name, _ target.Document) bool {
			response.CollectionIds = append(response.CollectionIds, string(child.ID()))
			return true
		})
		return err
	})
}

// ListDocuments implements the RPC. Only with missing documents, or across collections, is it not a query.
func (s *Server) ListDocuments(ctx context.Context, request *pb.ListDocumentsRequest) (*pb.ListDocumentsResponse, error) {
	order, err := parseOrder(request.GetOrderBy())
	if err != nil {
		return nil, err
	}
	c, err := newQuery(request.GetParent(), &pb.StructuredQuery{
		From: []*pb.StructuredQuery_CollectionSelector{{CollectionId: request.GetCollectionId()}}, OrderBy: order,
	}, consistency{transaction: request.GetTransaction(), readTime: request.GetReadTime()})
	if err != nil {
		return nil, err
	}
	mask, err := maskOf(request.GetMask())
	if err != nil {
		return nil, err
	}
	response, q := &pb.ListDocumentsResponse{}, c.Query
	switch {
	case request.GetShowMissing() && (len(q.OrderBy) > 0 || q.Collection == ""):
		err = invalid(errors.New("show_missing needs a collection, and cannot have an order"))
	case request.GetShowMissing():
		err = s.browse(ctx, c, func(b *target.Browser) (err error) {
			response.NextPageToken, err = children(b, q.Parent.Append([]byte(q.Collection)), request.GetPageToken(), request.GetPageSize(), func(child document.Name, first target.Document) bool {
				if len(first.Name) > len(child) {
					first = target.Document{Name: child}
				}
				c.documents = append(c.documents, first)
				return true
			})
			return err
		})
		if err == nil {
			err = s.lockFound(ctx, c)
		}
	default:
		response.NextPageToken, err = s.listByQuery(ctx, c, request)
	}
	for i := range c.documents {
		if d := mask.apply(&c.documents[i]); d.Exists {
			response.Documents = append(response.Documents, s.document(c.database, d))
		} else {
			response.Documents = append(response.Documents, &pb.Document{Name: c.database.Resource(d.Name)})
		}
	}
	return response, err
}

// listByQuery's token is an array of the last document's ordered fields and name.
func (s *Server) listByQuery(ctx context.Context, c *call, request *pb.ListDocumentsRequest) (next string, err error) {
	q, size := c.Query, int(cmp.Or(max(request.GetPageSize(), 0), defaultPageSize))
	if q.Limit = size + 1; request.GetPageToken() != "" {
		encoded, _ := base64.RawURLEncoding.DecodeString(request.GetPageToken())
		values := document.Value(encoded)
		if !values.Valid() || values.Kind() != document.Array {
			return "", errPageToken
		}
		q.Start = &query.Cursor{Values: values.Elements().All()}
	}
	if _, err := s.runQuery(ctx, c, nil); err != nil || len(c.documents) <= size {
		return "", err
	}
	c.documents = c.documents[:size]
	last, order, values := c.documents[size-1], q.FullOrder(), document.Begin(nil, document.Array)
	for _, o := range order[:len(order)-1] {
		values = append(values, last.Fields.Get(o.Path)...)
	}
	return base64.RawURLEncoding.EncodeToString(document.End(document.AppendPayload(values, document.Reference, last.Name), 0)), nil
}

var firstOrder = regexp.MustCompile("^(?i) *((?:[^ ,`]|`(?:[^`\\\\]|\\\\.)*`)+)(?: +(asc|desc))? *(?:,|$)")

// parseOrder reads text such as "priority desc, name".
func parseOrder(text string) (orders []*pb.StructuredQuery_Order, err error) {
	for text != "" {
		match := firstOrder.FindStringSubmatch(text)
		if match == nil {
			return nil, invalid(fmt.Errorf("cannot read the order %q: give fields, each with asc, desc or neither", text))
		}
		order := &pb.StructuredQuery_Order{Field: &pb.StructuredQuery_FieldReference{FieldPath: match[1]}}
		if orders, text = append(orders, order), text[len(match[0]):]; strings.EqualFold(match[2], "desc") {
			order.Direction = pb.StructuredQuery_DESCENDING
		}
	}
	return orders, nil
}

// queryAllCollections runs a query that names no collection, as the SDKs' recursive deletes do.
func (s *Server) queryAllCollections(ctx context.Context, c *call) error {
	q := c.Query
	from, to, err := q.NameRange()
	if err != nil {
		return invalid(err)
	}
	err = s.browse(ctx, c, func(b *target.Browser) error {
		d, ok := b.Seek(q.Parent, max(from, string(q.Parent)+"\x00"))
		for ; ok && string(d.Name) < to && len(c.documents) != q.Limit; d, ok = b.Next() {
			switch {
			case !q.Group && len(d.Name[len(q.Parent):].Segments()) > 2:
			case c.scan.Skipped < q.Offset:
				c.scan.Skipped++
			default:
				c.documents = append(c.documents, d)
			}
		}
		return nil
	})
	if err == nil {
		err = s.lockFound(ctx, c)
	}
	c.documents = slices.DeleteFunc(c.documents, func(d target.Document) bool { return !d.Exists })
	for i := range c.documents {
		mask(q.Select).apply(&c.documents[i])
	}
	return err
}

// PartitionQuery implements the RPC.
func (s *Server) PartitionQuery(ctx context.Context, request *pb.PartitionQueryRequest) (*pb.PartitionQueryResponse, error) {
	c, err := newQuery(request.GetParent(), request.GetStructuredQuery(), consistency{readTime: request.GetReadTime()})
	if err != nil {
		return nil, err
	}
	q := c.Query
	if from, to, err := q.NameRange(); err != nil || from != "" || to != "\xff" || !q.Group || len(q.Parent) > 0 || q.Limit != query.NoLimit || q.Offset > 0 || request.GetPartitionCount() < 1 {
		return nil, invalid(errors.New("only a whole collection group, in order of name, can be partitioned, and into at least one part"))
	}
	var names []document.Name
	err = s.browse(ctx, c, func(b *target.Browser) error {
		for d, ok := b.Seek(nil, ""); ok; d, ok = b.Next() {
			if home, _ := d.Name.Split(); string(home.ID()) == q.Collection {
				names = append(names, d.Name)
			}
		}
		return nil
	})
	response, cuts := &pb.PartitionQueryResponse{}, min(int(request.GetPartitionCount()), len(names)/minPartition)
	for i := range cuts {
		cut := &pb.Value{ValueType: &pb.Value_ReferenceValue{ReferenceValue: c.database.Resource(names[(i+1)*len(names)/(cuts+1)])}}
		response.Partitions = append(response.Partitions, &pb.Cursor{Values: []*pb.Value{cut}})
	}
	return response, err
}
