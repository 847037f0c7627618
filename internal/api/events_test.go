package api_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/api"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/gate/gatetest"
	"github.com/aval-gateway/aval/internal/store"
	"github.com/aval-gateway/aval/internal/testkit"
)

const streamed = `
version: 1
backends: {shop: {http: {url: "${SHOP}"}}}
tools:
  refund:
    purpose: Refund an order.
    effect: execute
    risk: low
    data: personal
    owner: desk
    public: true
    input: {type: object, properties: {id: {type: integer}}}
    rules: [{id: ask, then: confirm, answer_within: 5h}]
    summary: {what: Refund, object: An order, consequences: Money, undo: None}
    call: {backend: shop, method: POST, path: /refunds}
`

func streamedWorld(t *testing.T) *gatetest.World {
	return gatetest.New(t, streamed, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
}

func refundOrder(w *gatetest.World, conv *gate.Ticket, order int) string {
	return w.Propose(conv, "refund", fmt.Sprintf(`{"id": %d}`, order)).ID
}

// An eventReader is a client of /v1/events.
type eventReader struct {
	t      *testing.T
	status int
	lines  *bufio.Reader
	last   string // the latest id
}

func followEvents(t *testing.T, w *gatetest.World, secret, lastID string) *eventReader {
	mux := http.NewServeMux()
	(&api.API{Gate: w.Gate, Store: w.Store, Log: slog.New(slog.DiscardHandler)}).Register(mux)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	ctx, cancel := context.WithTimeout(t.Context(), 15*time.Second) // less than a heartbeat, which must not be what wakes it
	t.Cleanup(cancel)
	req, _ := http.NewRequestWithContext(ctx, http.MethodGet, server.URL+"/v1/events", nil)
	req.Header.Set("Authorization", "Bearer "+secret)
	req.Header.Set("Last-Event-ID", lastID)
	resp, err := http.DefaultClient.Do(req) //nolint:bodyclose // the context ends it
	testkit.Check(t, err)
	return &eventReader{t: t, status: resp.StatusCode, lines: bufio.NewReader(resp.Body), last: lastID}
}

// next fails unless the next event has this name, and data that holds each of the parts.
func (r *eventReader) next(name string, parts ...string) (data string) {
	r.t.Helper()
	for got := ""; ; {
		line, err := r.lines.ReadString('\n')
		testkit.Check(r.t, err)
		switch field, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": "); field {
		case "id":
			r.last = value
		case "event":
			got = value
		case "data":
			for _, part := range append(parts, "") {
				if got != name || !strings.Contains(value, part) {
					r.t.Fatalf("got %s %s, want %s with %s", got, value, name, parts)
				}
			}
			return value
		}
	}
}

func TestEachStreamHasItsOwnShare(t *testing.T) {
	w := streamedWorld(t)
	ines, north := w.Conversation("ines"), w.Open(gate.Opening{Tenant: "north", User: &gate.User{ID: "ines"}})
	user := followEvents(t, w, ines.UserToken, "")
	app := followEvents(t, w, w.Key(store.Principal{Roles: []store.Role{store.App}, Tenants: []string{"north"}}), "")
	user.next("ready")
	app.next("ready")

	refundOrder(w, w.Conversation("marc"), 1)
	theirs, hers := refundOrder(w, north, 2), refundOrder(w, ines, 9007199254740993)
	user.next("action", hers, `"hash"`, `"summary"`, "9007199254740993")
	if data := app.next("action", theirs, `"conversation":"`+north.ID); strings.Contains(data, "hash") || strings.Contains(data, "summary") {
		t.Errorf("the app was told %s", data)
	}
	for secret, want := range map[string]int{ines.AgentToken: 403, w.Approver("Rui", "desk"): 403, "": 401} {
		if got := followEvents(t, w, secret, "").status; got != want {
			t.Errorf("%.10s: %d, want %d", secret, got, want)
		}
	}
	if got := followEvents(t, w, ines.UserToken, "-1").status; got != http.StatusBadRequest {
		t.Errorf("a malformed position: %d", got)
	}
}

func TestAStreamStartsWithWhatIsOpenOrRecent(t *testing.T) {
	w := streamedWorld(t)
	ines := w.Conversation("ines")
	w.Confirm(ines, refundOrder(w, ines, 0))
	want := []string{refundOrder(w, ines, 1)}
	w.Confirm(ines, refundOrder(w, ines, 2))
	w.Pass(gate.Recent + time.Second)
	want = append(want, w.Confirm(ines, refundOrder(w, ines, 3)).ID)
	for order := range 105 { // more than one query returns
		want = append(want, refundOrder(w, ines, 4+order))
	}
	for _, start := range [][2]string{{ines.UserToken, ""}, {w.AppKey, ""}, {w.AppKey, "999999"}} {
		r := followEvents(t, w, start[0], start[1])
		for _, id := range want {
			r.next("action", id)
		}
		if r.last != start[1] {
			t.Error("a client that lost part of the start would resume after it")
		}
		r.next("ready")
	}
}

func TestAStreamResumesOnAnotherNode(t *testing.T) {
	w := streamedWorld(t)
	other, ines := w.Node(streamed), w.Conversation("ines")
	seen, changed := refundOrder(w, ines, 1), refundOrder(w, ines, 2)
	first := followEvents(t, w, w.AppKey, "")
	first.next("action", seen)
	first.next("action", changed)
	first.next("ready")

	w.Confirm(ines, changed)
	w.Pass(2 * gate.Recent)
	second := followEvents(t, other, w.AppKey, first.last)
	second.next("action", changed, "succeeded")
	second.next("ready")
	second.next("action", refundOrder(w, ines, 3))
}

func TestAStreamFollowsAVisitorWhoLogsIn(t *testing.T) {
	w := streamedWorld(t)
	earlier, visitor := refundOrder(w, w.Conversation("ines"), 1), w.Open(gate.Opening{})
	r := followEvents(t, w.Node(streamed), visitor.UserToken, "")
	r.next("ready")
	testkit.Check(t, w.Gate.NameUser(t.Context(), w.As(w.AppKey), visitor.ID, gate.User{ID: "ines"}))
	r.next("action", earlier)
	r.next("action", refundOrder(w, visitor, 2))
}

func TestAStreamEndsWithItsCredential(t *testing.T) {
	w := streamedWorld(t)
	other := w.Node(streamed)
	for name, end := range map[string]func(*gate.Ticket){
		"revoked": func(conv *gate.Ticket) { testkit.Check(t, w.Gate.Revoke(t.Context(), w.As(w.AppKey), conv.ID)) },
		"expired": func(*gate.Ticket) { w.Clock.Advance(time.Second) },
	} {
		conv := w.Open(gate.Opening{TTL: map[string]time.Duration{"expired": 100 * time.Millisecond}[name]})
		r := followEvents(t, other, conv.UserToken, "")
		r.next("ready")
		end(conv)
		r.next("end", `"credential"`)
		if rest, err := io.ReadAll(r.lines); err != nil || strings.TrimSpace(string(rest)) != "" {
			t.Errorf("%s: then came %q, %v", name, rest, err)
		}
	}
}

func TestStreamsAreBoundedPerCredential(t *testing.T) {
	w := streamedWorld(t)
	ines := w.Conversation("ines")
	var last *gate.Feed
	for range 16 {
		var err error
		last, err = w.Gate.Follow(t.Context(), ines.UserToken, 0)
		testkit.Check(t, err)
	}
	full, others := followEvents(t, w, ines.UserToken, "").status, followEvents(t, w, w.Conversation("marc").UserToken, "").status
	last.Close()
	if freed := followEvents(t, w, ines.UserToken, "").status; full != 429 || others != 200 || freed != 200 {
		t.Errorf("one too many: %d; another's: %d; after one closed: %d", full, others, freed)
	}
}
