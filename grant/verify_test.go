package grant

import (
	"crypto/ed25519"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
)

const (
	uri  = "/api/bookings/a%2Fb/cancel?notify=true"
	body = `{"fee":19.10}`
)

type fixture struct {
	t         *testing.T
	now       time.Time
	keyID     string
	key       ed25519.PrivateKey
	published map[string]ed25519.PublicKey
	down      bool
	handler   http.Handler

	fetches, served atomic.Int32
}

func setUp(t *testing.T, cfg Config) *fixture {
	f := &fixture{t: t, now: time.Unix(1_800_000_000, 0), published: map[string]ed25519.PublicKey{}}
	f.rotate("k1")
	aval := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		f.fetches.Add(1)
		if f.down {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		_, _ = w.Write(KeySet(f.published))
	}))
	t.Cleanup(aval.Close)
	cfg.KeysURL, cfg.Audience, cfg.Now = aval.URL, "booking", func() time.Time { return f.now }
	f.handler = NewVerifier(cfg).Middleware(ForTool("cancel", http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		f.served.Add(1)
		got, _ := io.ReadAll(r.Body)
		if c, _ := FromContext(r.Context()); string(got) != body || c.User != "inês" || c.Tenant != "paris" || c.Action != "a1" {
			t.Errorf("the handler got %q from %+v", got, c)
		}
	})))
	return f
}

func (f *fixture) rotate(id string) {
	f.keyID = id
	f.published[id], f.key, _ = ed25519.GenerateKey(nil)
}

func (f *fixture) claims(changes ...func(*Claims)) Claims {
	c := Claims{Audience: "booking", Tenant: "paris", User: "inês", Verified: true, Tool: "cancel", Action: "a1",
		Digest: Digest("POST", uri, []byte(body)), IssuedAt: f.now}
	for _, change := range changes {
		change(&c)
	}
	return c
}

func (f *fixture) sign(changes ...func(*Claims)) string {
	token, err := Sign(f.keyID, f.key, f.claims(changes...))
	if err != nil {
		f.t.Fatal(err)
	}
	return token
}

// signOtherwise makes what Sign will not.
func (f *fixture) signOtherwise(key jose.SigningKey, typ, id string, lifetime time.Duration) string {
	signer, err := jose.NewSigner(key, new(jose.SignerOptions).WithType(jose.ContentType(typ)).WithHeader("kid", f.keyID))
	if err != nil {
		f.t.Fatal(err)
	}
	payload, _ := json.Marshal(f.claims(func(c *Claims) { c.ID, c.Expires = id, f.now.Add(lifetime) }).payload())
	signed, _ := signer.Sign(payload)
	token, _ := signed.CompactSerialize()
	return token
}

func (f *fixture) do(r *http.Request, tokens ...string) string {
	w := httptest.NewRecorder()
	r.Header[Header] = tokens
	f.handler.ServeHTTP(w, r)
	code := w.Header().Get(RefusedHeader)
	if (code != "") != (w.Code/100 == 4) {
		f.t.Errorf("refusal %q has status %d", code, w.Code)
	}
	return code
}

func (f *fixture) send(tokens ...string) string {
	return f.do(httptest.NewRequest(http.MethodPost, uri, strings.NewReader(body)), tokens...)
}

func (f *fixture) expect(what, got, want string) {
	f.t.Helper()
	if got != want {
		f.t.Errorf("%s: refusal %q, want %q", what, got, want)
	}
}

func TestABadGrantReachesNoHandler(t *testing.T) {
	f := setUp(t, Config{MaxBody: 100})
	_, stranger, _ := ed25519.GenerateKey(nil)
	own := jose.SigningKey{Algorithm: jose.EdDSA, Key: f.key}
	other := func(method, uri, body string) string {
		return f.do(httptest.NewRequest(method, uri, strings.NewReader(body)), f.sign())
	}
	issued := func(d time.Duration) string { return f.sign(func(c *Claims) { c.IssuedAt = f.now.Add(d) }) }
	unsigned := base64url.EncodeToString([]byte(`{"alg":"none","typ":"`+Type+`","kid":"k1"}`)) + "." + strings.Split(f.sign(), ".")[1] + "."

	f.expect("none", f.send(), "missing")
	f.expect("two", f.send(f.sign(), f.sign()), "invalid")
	f.expect("not a token", f.send("a.b.c"), "invalid")
	f.expect("unsigned", f.send(unsigned), "invalid")
	f.expect("another key", f.send(f.signOtherwise(jose.SigningKey{Algorithm: jose.EdDSA, Key: stranger}, Type, "1", time.Minute)), "invalid")
	f.expect("HMAC", f.send(f.signOtherwise(jose.SigningKey{Algorithm: jose.HS256, Key: []byte(f.published["k1"])}, Type, "2", time.Minute)), "invalid")
	f.expect("another type", f.send(f.signOtherwise(own, "JWT", "3", time.Minute)), "invalid")
	f.expect("no id", f.send(f.signOtherwise(own, Type, "", time.Minute)), "invalid")
	f.expect("61 seconds", f.send(f.signOtherwise(own, Type, "4", 61*time.Second)), "too_long")
	f.expect("old", f.send(issued(-time.Minute)), "expired")
	f.expect("postdated", f.send(issued(11*time.Second)), "early")
	f.expect("audience", f.send(f.sign(func(c *Claims) { c.Audience = "billing" })), "wrong_audience")
	f.expect("tool", f.send(f.sign(func(c *Claims) { c.Tool = "move" })), "wrong_tool")
	f.expect("method", other("PUT", uri, body), "wrong_request")
	f.expect("path", other("POST", strings.Replace(uri, "%2F", "/", 1), body), "wrong_request")
	f.expect("query", other("POST", uri+"&all=1", body), "wrong_request")
	f.expect("body", other("POST", uri, `{"fee":19.1}`), "wrong_request")
	f.expect("large body", other("POST", uri, strings.Repeat(" ", 101)), "too_large")
	if n := f.served.Load(); n != 0 {
		t.Errorf("%d requests were served", n)
	}
	f.expect("another library's", f.send(f.signOtherwise(own, Type, "5", time.Minute)), "")
	f.expect("nearly old", f.send(issued(-59*time.Second)), "")
	f.expect("a clock a little ahead", f.send(issued(10*time.Second)), "")
}

func TestAGrantIsUsedOnce(t *testing.T) {
	f := setUp(t, Config{})
	token := f.sign()
	var wg sync.WaitGroup
	for range 20 {
		wg.Go(func() { f.send(token) })
	}
	wg.Wait()
	if f.served.Load() != 1 || f.fetches.Load() != 1 {
		t.Errorf("served %d times, with %d fetches", f.served.Load(), f.fetches.Load())
	}
	f.now = f.now.Add(59 * time.Second)
	f.expect("at the last second", f.send(token), "reused")
	slow := readFunc(func([]byte) (int, error) { f.now = f.now.Add(time.Hour); return 0, io.EOF })
	f.expect("with a slow body", f.do(httptest.NewRequest(http.MethodPost, uri, io.MultiReader(strings.NewReader(body), slow)), token), "expired")
}

type readFunc func([]byte) (int, error)

func (f readFunc) Read(p []byte) (int, error) { return f(p) }

func TestAFullMemoryRefusesRatherThanForgets(t *testing.T) {
	var f *fixture
	f = setUp(t, Config{Memory: NewMemory(1, func() time.Time { return f.now })})
	first := f.sign()
	f.expect("first", f.send(first), "")
	f.expect("second", f.send(f.sign()), "unavailable")
	f.expect("first again", f.send(first), "reused")
	f.now = f.now.Add(72 * time.Second)
	f.expect("later", f.send(f.sign()), "")
}

func TestKeysFollowAvalAtABoundedRate(t *testing.T) {
	f := setUp(t, Config{})
	f.down = true
	f.expect("before Aval is up", f.send(f.sign()), "unavailable")
	f.down, f.now = false, f.now.Add(time.Second)
	f.expect("once it is", f.send(f.sign()), "")
	f.rotate("k2")
	for range 10 {
		f.expect("straight after a fetch", f.send(f.sign()), "invalid")
	}
	f.now = f.now.Add(time.Second)
	f.expect("a new key", f.send(f.sign()), "")
	if n := f.fetches.Load(); n != 3 {
		t.Errorf("%d fetches, want 3", n)
	}
	f.down, f.now = true, f.now.Add(time.Hour)
	f.expect("while Aval is down", f.send(f.sign()), "")
	delete(f.published, "k2")
	f.down, f.now = false, f.now.Add(keysMaxAge)
	f.expect("a withdrawn key", f.send(f.sign()), "invalid")
}

func TestStrippedPrefixes(t *testing.T) {
	f := setUp(t, Config{})
	f.handler = http.StripPrefix("/api", f.handler)
	f.expect("behind http.StripPrefix", f.send(f.sign()), "")

	f = setUp(t, Config{StrippedPrefix: "/api/"})
	f.expect("behind a proxy", f.do(httptest.NewRequest(http.MethodPost, strings.TrimPrefix(uri, "/api"), strings.NewReader(body)), f.sign()), "")
}
