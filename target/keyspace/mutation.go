package keyspace

import (
	"bytes"
	"slices"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/index"
)

// What an index entry adds to the sizes of its name and values.
const (
	entryOverhead            = 32
	groupSingleEntryOverhead = 48
)

// Content is a document as it stands before or after a write.
type Content struct {
	Fields document.Fields
	Exists bool
}

// Mutation gathers the rows that a commit changes. Reusing one avoids all allocation.
type Mutation struct {
	Rows []Row
	// NameRows is the changes to the spaces that Layout.Names has made, which cost nothing.
	NameRows []Row
	keys     []byte

	// The document whose rows are being added.
	group              *group
	name, parent, id   document.Name
	nameSize, homeSize int
	// The path of the current field below its pool, if it is in one.
	pooledPath []byte
	tail       []byte
	slots      []int32 // settle's hash table
}

// Reset empties m. The keys of its rows are no longer valid.
func (m *Mutation) Reset() { m.Rows, m.NameRows, m.keys = m.Rows[:0], m.NameRows[:0], m.keys[:0] }

// Add appends the rows that one write changes: first the document's own, then
// each index entry that goes or comes. The document's row shares name's memory.
func (m *Mutation) Add(c *Collection, name document.Name, before, after Content) {
	own := len(m.Rows)
	m.addRow(c.Documents, c.Key(name), 0, Update)
	m.begin(c, name)
	growth := m.addFields(c.group.root, before.Fields, after.Fields)
	switch row, empty := &m.Rows[own], m.nameSize+document.Overhead; {
	case before.Exists && after.Exists:
		row.Growth = int32(growth)
	case after.Exists:
		row.Growth, row.Change = int32(growth+empty), Insert
	case before.Exists:
		row.Growth, row.Change = int32(growth-empty), Delete
	default:
		row.Change = Delete
	}
	for _, composite := range c.group.composites {
		m.addComposite(composite, before, after)
	}
	for _, names := range c.group.names {
		start := len(m.Rows)
		m.addComposite(names, before, after)
		m.NameRows, m.Rows = append(m.NameRows, m.Rows[start:]...), m.Rows[:start]
	}
}

func (m *Mutation) begin(c *Collection, name document.Name) {
	m.group, m.name, m.nameSize = c.group, name, name.Size()
	m.parent, m.id, m.homeSize = nil, name[c.rootLen:], m.nameSize
	if len(c.Documents.Pattern) > len(c.Documents.Collection) {
		var collection document.Name
		collection, m.id = name.Split()
		m.parent, _ = collection.Split()
		m.homeSize += m.parent.Size()
	}
}

// addFields walks two versions of a map side by side, and returns the change in its size.
func (m *Mutation) addFields(parent *field, before, after document.Fields) (growth int) {
	for position := 0; len(before) > 0 || len(after) > 0; position++ {
		var name []byte
		var old, current document.Value
		switch {
		case len(before) == 0:
			name, current, after = after.Next()
		case len(after) == 0:
			name, old, before = before.Next()
		default:
			oldName, oldValue, oldRest := before.Next()
			newName, newValue, newRest := after.Next()
			order := bytes.Compare(oldName, newName)
			if order <= 0 {
				name, old, before = oldName, oldValue, oldRest
			}
			if order >= 0 {
				name, current, after = newName, newValue, newRest
			}
		}
		if len(old) == len(current) && bytes.Equal(old, current) {
			continue
		}
		f := parent.recentChild(position, name)
		if f == nil {
			f = m.group.child(parent, position, name)
		}
		// The common case, a new simple value, needs none of addField's care.
		if len(old) == 0 && current.IsSimple() && !f.pooled {
			size := current.SimpleSize()
			growth += len(name) + 1 + size
			m.addSingles(f, f.ordered, current, size, Insert)
		} else {
			growth += document.FieldSize(name, current) - document.FieldSize(name, old)
			m.addField(f, name, old, current)
		}
	}
	return growth
}

func (m *Mutation) addField(f *field, name []byte, old, current document.Value) {
	if f.unindexed() {
		return
	}
	outerPath := m.pooledPath
	if f.pooled {
		if len(outerPath) > 0 {
			m.pooledPath = append(m.pooledPath, '.')
		}
		m.pooledPath = append(m.pooledPath, name...)
	}
	start := len(m.Rows)
	if len(old) > 0 {
		m.addValue(f, old, Delete)
	}
	if len(current) > 0 {
		m.addValue(f, current, Insert)
	}
	if len(old) > 0 && len(current) > 0 || old.Kind() == document.Array || current.Kind() == document.Array {
		m.settle(start)
	}
	if old.Kind() == document.Map || current.Kind() == document.Map {
		m.addFields(f, old.Fields(), current.Fields())
	}
	m.pooledPath = m.pooledPath[:len(outerPath)]
}

func (m *Mutation) addValue(f *field, value document.Value, change Change) {
	m.addSingles(f, f.ordered, value, value.Size(), change)
	for rest := value.Elements(); len(rest) > 0 && len(f.contains) > 0; {
		var element document.Value
		element, rest = rest.Next()
		m.addSingles(f, f.contains, element, element.Size(), change)
	}
}

// addSingles encodes the value once for all the indexes that hold it. Most of a
// simulation's rows come through here, so it works on local slices.
func (m *Mutation) addSingles(f *field, indexes []*entries, value document.Value, valueSize int, change Change) {
	if len(indexes) == 0 {
		return
	}
	tail := document.AppendIndexKey(m.tail[:0], value)
	valueLen, keys, rows := len(tail), m.keys, slices.Grow(m.Rows, len(indexes))
	size, sign := f.nameSize+len(m.pooledPath)+min(valueSize, document.MaxIndexedSize), 1
	if change == Delete {
		sign = -1
	}
	for i, e := range indexes {
		if i == 0 || e.groupScope != indexes[i-1].groupScope {
			tail = m.appendName(tail[:valueLen], e)
		}
		start, overhead := len(keys), m.homeSize+entryOverhead
		if e.groupScope {
			overhead = m.nameSize + groupSingleEntryOverhead
		}
		if len(m.parent) == 0 && !e.groupScope && !f.pooled {
			keys = document.AppendClosed(keys, nil)
		} else {
			keys = m.appendHead(keys, e)
		}
		keys = appendDirected(keys, tail, e.nameDescending)
		rows = rows[:len(rows)+1]
		row := &rows[len(rows)-1]
		row.Space, row.Key, row.Growth, row.Change = e.space, keys[start:], int32(sign*(size+overhead)), change
	}
	m.tail, m.keys, m.Rows = tail, keys, rows
}

func (m *Mutation) addComposite(e *entries, before, after Content) {
	fields := e.space.Index.Fields
	changed := before.Exists != after.Exists || slices.ContainsFunc(fields, func(f index.Field) bool {
		return !bytes.Equal(before.Fields.Get(f.Path), after.Fields.Get(f.Path))
	})
	if !changed {
		return
	}
	start := len(m.Rows)
	if before.Exists {
		m.addCompositeEntries(e, before.Fields, Delete)
	}
	if after.Exists {
		m.addCompositeEntries(e, after.Fields, Insert)
	}
	if len(m.Rows) > start+1 {
		m.settle(start)
	}
}

// addCompositeEntries adds one entry, or one for each element of the index's array.
func (m *Mutation) addCompositeEntries(e *entries, content document.Fields, change Change) {
	at := slices.IndexFunc(e.space.Index.Fields, func(f index.Field) bool { return f.Mode == index.Contains })
	if at < 0 {
		m.addCompositeEntry(e, content, nil, change)
		return
	}
	for rest := content.Get(e.space.Index.Fields[at].Path).Elements(); len(rest) > 0; {
		var element document.Value
		element, rest = rest.Next()
		m.addCompositeEntry(e, content, element, change)
	}
}

func (m *Mutation) addCompositeEntry(e *entries, content document.Fields, element document.Value, change Change) {
	start, size := len(m.keys), m.homeSize+entryOverhead
	if m.keys = m.appendHead(m.keys, e); e.groupScope {
		size = m.nameSize + entryOverhead
	}
	for _, field := range e.space.Index.Fields {
		value := element
		if field.Mode != index.Contains {
			value = content.Get(field.Path)
		}
		if len(value) == 0 || field.Mode == index.Vector && (value.Kind() != document.Vector || value.Dimensions() != field.Dimension) {
			m.keys = m.keys[:start]
			return
		}
		size += min(value.Size(), document.MaxIndexedSize)
		if field.Mode != index.Vector { // a flat vector index is searched whole, so it has no order
			m.tail = document.AppendIndexKey(m.tail[:0], value)
			m.keys = appendDirected(m.keys, m.tail, field.Mode == index.Descending)
		}
	}
	m.tail = m.appendName(m.tail[:0], e)
	if m.keys = appendDirected(m.keys, m.tail, e.nameDescending); change == Delete {
		size = -size
	}
	m.addRow(e.space, m.keys[start:], size, change)
}

// appendHead appends what comes before the values in a key.
func (m *Mutation) appendHead(dst []byte, e *entries) []byte {
	if len(m.pooledPath) > 0 {
		dst = document.Name(dst).Append(m.pooledPath)
	}
	if !e.groupScope {
		dst = document.AppendClosed(dst, m.parent)
	}
	return dst
}

func (m *Mutation) appendName(dst []byte, e *entries) []byte {
	if e.groupScope {
		return document.AppendClosed(dst, m.name)
	}
	return append(dst, m.id...)
}

func appendDirected(dst, key []byte, descending bool) []byte {
	if descending {
		return document.AppendInverted(dst, key)
	}
	return append(dst, key...)
}

// addRow fills the row in place. Appending a literal copies it through the
// stack, and that copy stalls on the narrow stores just before it.
func (m *Mutation) addRow(space *Space, key []byte, growth int, change Change) {
	m.Rows = append(m.Rows, Row{})
	row := &m.Rows[len(m.Rows)-1]
	row.Space, row.Key, row.Growth, row.Change = space, key, int32(growth), change
}
