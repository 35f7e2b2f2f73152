package names

import "testing"

func TestClassify(t *testing.T) {
	for id, want := range map[string]ID{
		"01JTQ3V8ZK4M9X2B7C5D6E8F0G":           {Shape: ULID},
		"0196a8f2-3c4d-7e5f-8a6b-7c8d9e0f1a2b": {Shape: UUID7},
		"0196a8f2-3c4d-4e5f-8a6b-7c8d9e0f1a2b": {},
		"-OPa1_bC2dE3fG4hI5jK":                 {Shape: PushID},
		"6813a0c2e4b0a1b2c3d4e5f6":             {Shape: ObjectID},
		"order_2026-05-01T10:00:00Z":           {Shape: Time, Label: "order_"},
		"1777629600123_k3x":                    {Shape: Time},
		"2026-05-01":                           {},
		"Customer0042":                         {Counter, "Customer", 42},
		"aB3xK9mQ2pL7vN4cR8sT":                 {},
	} {
		if got := Classify(id); got != want {
			t.Errorf("%s is %+v, want %+v", id, got, want)
		}
	}
}

func TestPersonalIn(t *testing.T) {
	for want, names := range map[Personal][]string{
		Email:      {"ada@example.com", "invite_ada%40mail.example.org", "ada@example,com"},
		Phone:      {"+442079460000", "+1 (202) 555-0100", "202-555-0100", "sms_+12025550100"},
		Card:       {"4111111111111111", "card_5555 5555 5555 4444", "378282246310005"},
		LongNumber: {"4111111111111112", "1777629600123456"},
		Impersonal: {
			"logo@2x.png", "lib@1.2.3", "@handle", "1777629600", "2026-05-01T10:00:00+02:00", "0196a8f2-3c4d-4e5f-8a6b-7c8d9e0f1a2b",
			"12345678-1234-4123-8123-123456789012", "51.507351+12.127758", "order-2026-0001", "aB3xK9mQ2pL7vN4cR8sT",
		},
	} {
		for _, name := range names {
			if got := PersonalIn([]byte(name)); got != want {
				t.Errorf("%s is of kind %d, want %d", name, got, want)
			}
		}
	}
}

func TestIsData(t *testing.T) {
	for key, want := range map[string]bool{
		"x7GqT2mZb4KpR9wLc1VdN5hYe3Fa": true, "ada@example.com": true, "3f2b8c1e-9d4a-4e6f-b7a0-5c1d2e3f4a5b": true,
		"shippingAddressLine1": false, "isOkToGo": false, "createdAt": false,
	} {
		if IsData(key) != want {
			t.Errorf("IsData(%q) is %v", key, !want)
		}
	}
}
