package index

import (
	"regexp"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/input"
)

var resourceName = regexp.MustCompile(`(?s)/collectionGroups/([^/]+)/(indexes|fields)/(.+)$`)

// parseResource reads the name that the Admin API gives an index or a field.
func parseResource(node *input.Node) (collection, kind, id string) {
	if name := node.Get("name"); name != nil {
		if match := resourceName.FindStringSubmatch(name.Text); match != nil {
			return match[1], match[2], match[3]
		}
	}
	return "", "", ""
}

// listing sorts what gcloud lists as JSON: composite indexes, fields, TTL policies, or those joined.
func (r reader) listing(list *input.Node) outline {
	file := outline{listing: true}
	for _, node := range list.Items {
		switch _, kind, _ := parseResource(node); {
		case kind == "indexes":
			file.composites = append(file.composites, node)
		case kind == "fields":
			file.overrides = append(file.overrides, node)
		case node.Get("fields") != nil:
			r.Problem(list.Position, `this is a list of indexes, not an index file; put it in {"indexes": [...]}`)
			return outline{}
		default:
			r.Problem(node.Position, `expected an index or a field with its full "name", as gcloud lists them`)
			return outline{}
		}
	}
	return file
}

// listedField leaves out a field that only has what it inherits.
func (r reader) listedField(node *input.Node) (override Override, ok bool) {
	collection, _, path := parseResource(node)
	override = Override{Collection: collection, TTL: node.Get("ttlConfig").Is(input.Map), At: node.Position}
	if path != "*" {
		var err error
		override.Path, err = document.ParseFieldPath(path)
		r.Check(node.Position, err)
	}
	config := node.Get("indexConfig")
	for _, item := range r.List(config.Get("indexes")) {
		if !r.Expect(item, input.Map, "an index of the field") {
			continue
		}
		for _, field := range r.List(r.Require(item, "fields")) {
			override.Indexes = append(override.Indexes, Single{r.scope(item), r.mode(field)})
		}
	}
	inherits := config == nil || r.Bool(config.Get("usesAncestorConfig"))
	if inherits && override.Indexes == nil {
		override.Indexes = automatic
	}
	unchanged := inherits || collection == DatabaseDefault && Same(override.Indexes, automatic)
	return override, override.TTL || !unchanged
}
