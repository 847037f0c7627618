package httpcall

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aval-gateway/aval/grant"
	"github.com/aval-gateway/aval/internal/action"
)

// A dropper reads each request whole, and answers all but the first for /drop, or any for /always.
type dropper struct {
	mu     sync.Mutex
	grants []string // of the requests that it was asked to drop
}

func (d *dropper) serve(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.ReadAll(r.Body)
	d.mu.Lock()
	defer d.mu.Unlock()
	if r.URL.Path == "/warm" {
		return
	}
	if d.grants = append(d.grants, r.Header.Get(grant.Header)); len(d.grants) == 1 || r.URL.Path == "/always" {
		panic(http.ErrAbortHandler)
	}
}

func (d *dropper) seen() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.grants)
}

// eachProtocol runs test with a client that has a used connection to a dropper.
func eachProtocol(t *testing.T, test func(*client, *dropper)) {
	var one, two dropper
	for c, d := range map[*client]*dropper{connect(t, serve(t, one.serve).URL, nil): &one, connectHTTP2(t, two.serve): &two} {
		expect(t, c, newCall(t, action.Execute, "POST", "/warm", ""), "succeeded")
		test(c, d)
	}
}

func TestAnEffectIsNeverResent(t *testing.T) {
	for _, request := range [][2]string{{"POST", "{}"}, {"POST", ""}, {"PUT", ""}, {"DELETE", ""}, {"GET", ""}} {
		eachProtocol(t, func(c *client, d *dropper) {
			expect(t, c, newCall(t, action.Execute, request[0], "/drop", request[1]), "unknown connection_lost")
			if n := len(d.seen()); n != 1 {
				t.Errorf("%q arrived %d times", request, n)
			}
		})
	}
}

func TestAReadIsTriedOnceMoreWithANewGrant(t *testing.T) {
	for path, want := range map[string]string{"/drop": "missing not_found", "/always": "failed connection_lost"} {
		eachProtocol(t, func(c *client, d *dropper) {
			expect(t, c, newCall(t, action.Read, "GET", path, ""), want)
			if got := d.seen(); !slices.Equal(got, []string{"grant-number-1", "grant-number-2"}) {
				t.Errorf("%s arrived with %q", path, got)
			}
		})
	}
}

func TestAnEmptyBodyHasALength(t *testing.T) {
	c := connect(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, `"%s %s"`, r.Header["Content-Length"], r.TransferEncoding)
	}).URL, nil)
	expect(t, c, newCall(t, action.Execute, "POST", "/", ""), `succeeded "[0] []"`)
	expect(t, c, newCall(t, action.Execute, "DELETE", "/", ""), `succeeded "[] []"`)
	expect(t, c, newCall(t, action.Execute, "POST", "/", "{}"), `succeeded "[2] []"`)
}

func TestWhatArrivesIsWhatWasGranted(t *testing.T) {
	public, private, _ := ed25519.GenerateKey(nil)
	keys := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write(grant.KeySet(map[string]ed25519.PublicKey{"k": public}))
	})
	h := grant.NewVerifier(grant.Config{KeysURL: keys.URL, Audience: "b"}).Middleware(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		user, password, _ := r.BasicAuth()
		_, _ = fmt.Fprintf(w, `"%s %s %s %s:%s %s"`, r.Proto, r.RequestURI, body, user, password, r.Header["Idempotency-Key"])
	})).ServeHTTP
	withBase := connect(t, strings.Replace(serve(t, h).URL, "//", "//u:p%40@", 1)+"/api/v1/", nil)
	for _, tc := range []struct {
		c          *client
		effect     action.Effect
		body, want string
	}{
		{withBase, action.Execute, "19.10", "HTTP/1.1 /api/v1/a%2Fb?x=1 19.10 u:p@ [act_1]"},
		{withBase, action.Read, "", "HTTP/1.1 /api/v1/a%2Fb?x=1  u:p@ []"},
		{connectHTTP2(t, h), action.Execute, "19.10", "HTTP/2.0 /a%2Fb?x=1 19.10 : [act_1]"},
		{connectHTTP2(t, h), action.Execute, "", "HTTP/2.0 /a%2Fb?x=1  : [act_1]"},
	} {
		call := newCall(t, tc.effect, "POST", "/a%2Fb?x=1", tc.body)
		call.Grant = func(digest string) (string, error) {
			return grant.Sign("k", private, grant.Claims{Audience: "b", Digest: digest})
		}
		expect(t, tc.c, call, `succeeded "`+tc.want+`"`)
	}
}

func TestNeverSentIsAFailure(t *testing.T) {
	server := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a request arrived") })
	c, call := connect(t, server.URL, nil), newCall(t, action.Execute, "POST", "/", "{}")
	expect(t, c, newCall(t, action.Execute, "POST", "/é/a%2Fb", "{}"), "failed not_sent")
	expect(t, connect(t, "::", nil), call, "failed not_sent")
	expect(t, connect(t, strings.Replace(server.URL, "http", "https", 1), nil), call, "failed not_sent")
	ungranted := call
	ungranted.Grant = func(string) (string, error) { return "", errors.New("no key") }
	expect(t, c, ungranted, "failed not_sent")
	server.Close()
	expect(t, c, call, "failed not_sent")
}

func TestSilenceIsUnknown(t *testing.T) {
	c := connect(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.ReadAll(r.Body) // or the server would not notice the client leave
		if r.URL.Path == "/half" {
			_, _ = io.WriteString(w, "12")
			w.(http.Flusher).Flush()
		}
		<-r.Context().Done()
	}).URL, nil)
	c.timeout = 250 * time.Millisecond
	expect(t, c, newCall(t, action.Execute, "POST", "/", ""), "unknown timeout")
	expect(t, c, newCall(t, action.Read, "GET", "/", ""), "failed timeout")
	expect(t, c, newCall(t, action.Execute, "POST", "/half", ""), "succeeded timeout")
	expect(t, c, newCall(t, action.Read, "GET", "/half", ""), "failed timeout")
}

func TestEchoedCredentialsAreRemoved(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, `[%q,%q,"is \u0070lanted-token.",{"planted-cookie":912345678},"planted-password","short","2026-01-01"]`,
			r.Header.Get("X-Auth"), r.Header.Get(grant.Header))
	})
	c := connect(t, strings.Replace(server.URL, "//", "//u:planted-password@", 1), map[string]string{
		"X-Auth": "Bearer planted-token", "Cookie": "a=planted-cookie; b=912345678", "X-Short": "short", "X-Api-Version": "2026-01-01",
	})
	expect(t, c, newCall(t, action.Read, "GET", "/", ""),
		`succeeded ["[removed]","[removed]","is [removed].",{"[removed]":"[removed]"},"[removed]","short","2026-01-01"]`)
}

func BenchmarkRead(b *testing.B) {
	c := connect(b, serve(b, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"id":"B1","start":"2027-01-10T09:00:00Z","doctor":"Dr Moreau","fee":12.50}`)
	}).URL, map[string]string{"Authorization": "Bearer 0123456789"})
	call := newCall(b, action.Read, "GET", "/bookings/B1", "")
	for b.Loop() {
		if c.Send(b.Context(), call).Result == nil {
			b.Fatal("no result")
		}
	}
}
