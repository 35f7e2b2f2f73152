package keyspace

import (
	"regexp"
	"slices"
	"strings"
)

const masked = "•••"

var (
	// E-mail addresses, phone numbers and card numbers. A key may end in the middle of one.
	personal = regexp.MustCompile(`[\pL\pN._%+'-]+(@|%40)[\pL\pN.-]*|\+[0-9][0-9 ()-]{6,}[0-9]|\([0-9]{3}\) ?[0-9]{3}[ .-][0-9]{4}|\b[0-9]{3}[ .-][0-9]{3}[ .-][0-9]{4}\b|\b([0-9]{4}[ -]){3}[0-9]{4}\b|\b[0-9]{10,19}\b`)
	// Beside an underscore, a number that could be the time since 1970 is more often that.
	joined  = regexp.MustCompile(`\b([0-9]{3}[ .-][0-9]{3}[ .-][0-9]{4}|([0-9]{4}[ -]){3}[0-9]{4}|[2-9][0-9]{9,11}|[01][0-9]{10}|[2-6][0-9]{14,15})\b`)
	content = regexp.MustCompile(`"(\\.|[^"\\])*"|\b0x[0-9a-f]*`)
)

// MaskNames hides whatever looks like personal data in IDs and field names.
func MaskNames(text string) string {
	parts := strings.Split(personal.ReplaceAllString(text, masked), "_") // to \b, an underscore is a letter
	for i := 0; len(parts) > 1 && i < len(parts); i++ {
		parts[i] = joined.ReplaceAllString(parts[i], masked)
	}
	return strings.Join(parts, "_")
}

// maskValue hides the strings and bytes in a value's text, and leaves numbers and times.
func maskValue(text string) string {
	if text = content.ReplaceAllString(text, masked); strings.ContainsAny(text, "/{") {
		return MaskNames(text) // a reference has IDs, and a map has field names
	}
	return text
}

// Masked returns s as it may be saved: if it is private, with no name that looks personal.
func (s *Space) Masked() *Space {
	if !s.Private {
		return s
	}
	copied := *s
	if copied.Collection, copied.Pattern = MaskNames(s.Collection), MaskNames(s.Pattern); s.Index != nil {
		copied.Index = new(*s.Index)
		copied.Index.Collection, copied.Index.Fields = copied.Collection, nil
		for _, field := range s.Index.Fields {
			field.Path = slices.Clone(field.Path)
			for i := range field.Path {
				field.Path[i] = MaskNames(field.Path[i])
			}
			copied.Index.Fields = append(copied.Index.Fields, field)
		}
	}
	return &copied
}
