package document

// Firestore's documented limits, in bytes unless the name says otherwise.
const (
	MaxIDSize          = 1500
	MaxNameSize        = 6 << 10
	MaxCollectionDepth = 100
	MaxFieldNameSize   = 1500
	MaxDocumentSize    = 1 << 20
	MaxValueSize       = MaxDocumentSize - 89
	MaxNesting         = 20
	MaxDimensions      = 2048
	MaxIndexedSize     = 1500 // a longer value is cut in its index entries
	MaxEntries         = 40_000
	MaxEntrySize       = 7680
	MaxEntriesSize     = 8 << 20
	MaxCommitSize      = 10 << 20
)

// Overhead is what a document's storage size has beyond its name and fields.
const Overhead = 32

const nameOverhead = 16

// sizeBeyondWidth is what to add to a value's encoded length to get its storage
// size, for the kinds where that is constant.
var sizeBeyondWidth = [16]int8{Bool: -1, Int: -1, Double: -1, Timestamp: -1, GeoPoint: -1, String: 1 - headerLen, Bytes: -headerLen, Vector: -headerLen}

const compoundKinds = 1<<Reference | 1<<Array | 1<<Map

// IsSimple reports that v, which must not be missing, is no reference, array or map.
func (v Value) IsSimple() bool { return compoundKinds>>v[0]&1 == 0 }

// SimpleSize is Size for a simple value.
func (v Value) SimpleSize() int { return len(v) + int(sizeBeyondWidth[v[0]&15]) }

// Size is the storage size of v, which must not be missing.
func (v Value) Size() int {
	if v.IsSimple() {
		return v.SimpleSize()
	}
	switch v.Kind() {
	case Reference:
		return Name(v.Bytes()).Size()
	case Map:
		// Google says only that a map is sized like a document.
		return v.Fields().Size() + Overhead
	}
	size := 0
	for rest := v.Elements(); len(rest) > 0; {
		var element Value
		element, rest = rest.Next()
		size += element.Size()
	}
	return size
}

// FieldSize is what a field adds to a document or a map: nothing, if it is missing.
func FieldSize(name []byte, value Value) int {
	if len(value) == 0 {
		return 0
	}
	return len(name) + 1 + value.Size()
}

// Size is the storage size of the fields alone.
func (f Fields) Size() int {
	size := 0
	for len(f) > 0 {
		var name []byte
		var value Value
		name, value, f = f.Next()
		size += FieldSize(name, value)
	}
	return size
}
