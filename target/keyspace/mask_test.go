package keyspace

import "testing"

func TestMaskNames(t *testing.T) {
	for name, want := range map[string]string{
		"pat.o'neil@example.com": "•••", "card_4111111111111111": "card_•••", "u_415-555-0100_x": "u_•••_x",
		"(415)555-0100": "•••", "a_(415) 555-0100": "a_•••", "4155550100_14155550101": "•••_•••",
		"order_1767225600000": "order_1767225600000", "day_2026-05-01": "day_2026-05-01",
	} {
		if got := MaskNames(name); got != want {
			t.Errorf("%s is shown as %s, want %s", name, got, want)
		}
	}
}
