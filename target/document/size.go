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

const (
	nameOverhead     = 16
	documentOverhead = 32
)

// Size is the storage size of a document, as Firestore limits and bills it.
func Size(name Name, fields Fields) int { return name.Size() + fields.size() + documentOverhead }

// Size is the storage size of v.
func (v Value) Size() int {
	switch v.Kind() {
	case Missing:
		return 0
	case Null, Bool:
		return 1
	case Int, Double, Timestamp, GeoPoint:
		return len(v) - 1
	case String:
		return len(v) - headerLen + 1
	case Reference:
		return Name(v.Bytes()).Size()
	case Array:
		size := 0
		for rest := v.Elements(); len(rest) > 0; {
			var element Value
			element, rest = rest.Next()
			size += element.Size()
		}
		return size
	case Map:
		// Google says only that a map is sized like a document.
		return v.Fields().size() + documentOverhead
	default:
		return len(v) - headerLen
	}
}

func (f Fields) size() int {
	size := 0
	for len(f) > 0 {
		var name []byte
		var value Value
		name, value, f = f.Next()
		size += len(name) + 1 + value.Size()
	}
	return size
}
