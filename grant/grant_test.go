package grant

import (
	"crypto/ed25519"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
)

func TestAGrantIsAnOrdinaryJWT(t *testing.T) {
	f := setUp(t, Config{})
	var set jose.JSONWebKeySet
	if err := json.Unmarshal(KeySet(f.published), &set); err != nil {
		t.Fatal(err)
	}
	ids := map[string]bool{}
	for range 2 {
		token, err := jwt.ParseSigned(f.sign(func(c *Claims) { c.Target = strings.Repeat("x", 1<<20) }), []jose.SignatureAlgorithm{jose.EdDSA})
		if err != nil {
			t.Fatal(err)
		}
		var standard jwt.Claims
		var own map[string]any
		if err := token.Claims(&set, &standard, &own); err != nil {
			t.Fatal(err)
		}
		if err := standard.Validate(jwt.Expected{Subject: "inês", AnyAudience: jwt.Audience{"booking"}, Time: f.now}); err != nil {
			t.Error(err)
		}
		if standard.Expiry.Time().Sub(standard.IssuedAt.Time()) != MaxLifetime || own["verified"] != true || len(own["target"].(string)) != 50 {
			t.Errorf("claims: %.300v", own)
		}
		ids[standard.ID] = true
	}
	if len(ids) != 2 {
		t.Error("two grants have one id")
	}
}

func TestTheDocsAreTrue(t *testing.T) {
	docs, err := os.ReadFile("../docs/grants.md")
	if err != nil {
		t.Fatal(err)
	}
	if digest := Digest("POST", "/bookings/B1/cancel?notify=true", []byte(`{"patient":"ines"}`)); !strings.Contains(string(docs), digest) {
		t.Errorf("the docs lack the digest %s", digest)
	}
	example, err := os.ReadFile("example_test.go")
	if err != nil {
		t.Fatal(err)
	}
	_, snippet, _ := strings.Cut(string(docs), "```go\n")
	snippet, _, _ = strings.Cut(snippet, "```")
	if snippet == "" || !strings.Contains(strings.ReplaceAll(string(example), "\n\t", "\n"), snippet) {
		t.Error("the Go in the docs is not that of the example")
	}
}

func BenchmarkSign(b *testing.B) {
	_, key, _ := ed25519.GenerateKey(nil)
	for b.Loop() {
		_, _ = Sign("k1", key, Claims{Audience: "booking", Tenant: "default", User: "ines", Tool: "get_booking", Digest: Digest("GET", "/bookings/B1", nil)})
	}
}

func BenchmarkBareSignature(b *testing.B) {
	_, key, _ := ed25519.GenerateKey(nil)
	message := make([]byte, 400)
	for b.Loop() {
		ed25519.Sign(key, message)
	}
}
