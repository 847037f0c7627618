package notify_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/gate/gatetest"
	"github.com/aval-gateway/aval/internal/notify"
	"github.com/aval-gateway/aval/internal/store"
	"github.com/aval-gateway/aval/internal/testkit"
)

var secret = "whsec_" + base64.StdEncoding.EncodeToString([]byte("a secret of this test, and no other"))

const shop = `
version: 1
backends: {shop: {http: {url: "${SHOP}"}}}
tools:
  refund:
    {purpose: Refund., effect: execute, risk: high, data: personal, owner: sales,
     input: {type: object, properties: {iban: {type: string}}}, rules: [{id: ask, then: approve, by: finance}],
     summary: {what: Refund, object: "{{ args.iban }}", consequences: None., undo: None.},
     call: {backend: shop, method: POST, path: /refund}}
notifications:
`

func signed(name, more string) string {
	return fmt.Sprintf("  %s: {webhook: {url: \"${HOOKS}/%[1]s\", secret: %s}%s}\n", name, secret, more)
}

type post struct {
	header http.Header
	body   string
}

// An office is a node, and the receivers of its webhooks.
type office struct {
	*gatetest.World
	catalog string
	mu      sync.Mutex
	posts   map[string][]post
	answer  http.HandlerFunc // nil for 200
	log     strings.Builder
}

func newOffice(t *testing.T, receivers string) *office {
	o := &office{catalog: shop + receivers, posts: map[string][]post{}}
	o.World = gatetest.New(t, o.catalog, o)
	return o
}

func (o *office) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	o.mu.Lock()
	o.posts[r.URL.Path] = append(o.posts[r.URL.Path], post{r.Header, string(body)})
	answer := o.answer
	o.mu.Unlock()
	if answer != nil {
		answer(w, r)
	}
}

func (o *office) answerWith(answer http.HandlerFunc) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.answer = answer
}

func (o *office) got(path string, want int) []post {
	o.T.Helper()
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.posts[path]) != want {
		o.T.Fatalf("%s got %d posts, want %d: %v", path, len(o.posts[path]), want, o.posts[path])
	}
	return slices.Clone(o.posts[path])
}

func (o *office) step(node *gatetest.World) {
	log := slog.New(slog.NewTextHandler(o, nil))
	(&notify.Notifier{Store: node.Store, Catalog: node.Gate.Catalog, PublicURL: "https://aval.example/", Log: log}).Step(o.T.Context())
}

func (o *office) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.log.Write(p)
}

func (o *office) refund() string {
	return o.Propose(o.Conversation("user-private"), "refund", fmt.Sprintf(`{"iban": "private-%d"}`, o.Store.Seq())).ID
}

func TestAWebhookIsSignedAndHoldsALinkAndNoPersonalData(t *testing.T) {
	o := newOffice(t, signed("all", "")+signed("desk", ", groups: desk")+signed("north", ", tenants: north, events: [case.opened, stop.pulled]"))
	ana, fay := o.Conversation("user-private"), o.Approver("Fay", "finance")
	id := o.refund()
	question := o.Seen(fay, id)
	question.Comment = "A private question?"
	o.Must(o.Gate.Ask(t.Context(), o.As(fay), question))
	o.Must(o.Gate.Reply(t.Context(), o.As(ana.UserToken), id, "A private answer."))
	o.Propose(ana, "aval_ask_for_person", `{"request": "A private matter."}`)
	testkit.Check(t, o.Gate.Suspend(t.Context(), o.As(fay), store.Stop{Reason: "A private reason."}))
	o.Approve(fay, id)
	o.step(o.World)

	verifier, err := webhooks.NewWebhook(secret)
	testkit.Check(t, err)
	var types []string
	for _, p := range o.got("/all", 5) {
		var event struct{ Type string }
		testkit.Check(t, json.Unmarshal([]byte(p.body), &event))
		testkit.Check(t, verifier.VerifyIgnoringTimestamp([]byte(p.body), p.header))
		if types = append(types, event.Type); strings.Contains(p.body, "private") || strings.Contains(p.body, question.Hash) {
			t.Errorf("it holds too much: %s", p.body)
		}
	}
	if got := strings.Join(types, " "); got != "approval.needed reply.received case.opened stop.pulled action.held" {
		t.Errorf("got %s", got)
	}
	if first := o.got("/all", 5)[0].body; !strings.Contains(first, `"url":"https://aval.example/console/actions/`+id) {
		t.Errorf("got %s", first)
	}
	o.got("/desk", 2) // the case and the stop are for everyone
	o.got("/north", 1)
}

func TestAFailedDeliveryIsRetriedLaterAndAfterARestart(t *testing.T) {
	o := newOffice(t, signed("hook", ""))
	o.step(o.World)
	o.answerWith(func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/elsewhere", http.StatusFound) })
	o.refund()
	o.refund()
	for attempt, wait := range []time.Duration{5 * time.Second, 10 * time.Second, 20 * time.Second} {
		o.step(o.World)
		o.Clock.Advance(wait - time.Millisecond)
		o.step(o.World)
		o.got("/hook", attempt+1)
		o.Clock.Advance(time.Millisecond)
	}
	o.got("/elsewhere", 0)
	o.answerWith(nil)
	o.Clock.Advance(time.Hour)
	restarted := o.Node(o.catalog)
	o.step(restarted)
	o.step(restarted)
	posts := o.got("/hook", 5)
	id := func(i int) string { return posts[i].header.Get("Webhook-Id") }
	if id(0) != id(3) || id(3) == id(4) || posts[3].header.Get("Webhook-Timestamp") != fmt.Sprint(o.Clock.Now().Unix()) {
		t.Errorf("got %v", posts)
	}
	if log := o.log.String(); !strings.Contains(log, "answered 302") || strings.Contains(log, "127.0.0.1") {
		t.Errorf("the log says: %s", log)
	}
}

func TestOneNodeSendsEachAndAHungReceiverHoldsUpNoOther(t *testing.T) {
	o := newOffice(t, signed("hung", "")+signed("well", ""))
	release, delivered := make(chan struct{}), make(chan bool, 100)
	o.answerWith(func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/hung" {
			<-release
		} else {
			delivered <- true
		}
	})
	for range 10 {
		o.refund()
	}
	var nodes sync.WaitGroup
	for _, node := range []*gatetest.World{o.World, o.Node(o.catalog), o.Node(o.catalog)} {
		nodes.Go(func() { o.step(node) })
	}
	for range 10 {
		<-delivered
	}
	close(release)
	nodes.Wait()
	o.got("/well", 10)
	o.got("/hung", 10)
}

func TestANewReceiverGetsNoOldNews(t *testing.T) {
	o := newOffice(t, signed("hook", ""))
	o.refund()
	o.Clock.Advance(time.Hour)
	o.step(o.World)
	o.got("/hook", 0)
}

func TestChatsGetOneMessageForABurst(t *testing.T) {
	o := newOffice(t, `  slack: {webhook: {url: "${HOOKS}/slack", payload: chat}, locale: pt}
  teams: {webhook: {url: "${HOOKS}/teams", payload: teams}}`)
	first := o.refund()
	second := o.Propose(o.Open(gate.Opening{Tenant: "<!channel>", User: &gate.User{ID: "ana"}}), "refund", `{"iban": "x"}`).ID
	o.step(o.World)
	const line = `Um pedido aguarda aprovação (refund)\nhttps://aval.example/console/actions/`
	if got, want := o.got("/slack", 1)[0].body, `{"text":"`+line+first+`\n\n`+line+second+`"}`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	var card struct {
		Type        string
		Attachments []struct {
			ContentType string
			Content     struct{ Body []struct{ Text string } }
		}
	}
	testkit.Check(t, json.Unmarshal([]byte(o.got("/teams", 1)[0].body), &card))
	if a := card.Attachments[0]; card.Type != "message" || a.ContentType != "application/vnd.microsoft.card.adaptive" || !strings.Contains(a.Content.Body[1].Text, second) {
		t.Errorf("got %+v", card)
	}
}

func TestMailArrivesOnceForEachAddress(t *testing.T) {
	mailpit := testkit.StartMailpit(t)
	o := newOffice(t, fmt.Sprintf(`  desk:
    locale: fr
    mail: {host: 127.0.0.1, port: %d, from: aval@shop.example, to: [fay@shop.example, gil@shop.example]}`, mailpit.Port))
	id := o.refund()
	o.step(o.World)
	o.step(o.World)
	mails := mailpit.Messages()
	if len(mails) != 2 || mails[0].To[0] == mails[1].To[0] || mails[0].MessageID == mails[1].MessageID {
		t.Fatalf("got %+v", mails)
	}
	if m := mails[0]; m.Subject != "[Aval] Une demande attend un accord (refund)" || strings.Contains(m.Text, "private") ||
		!strings.Contains(m.Text, "https://aval.example/console/actions/"+id) {
		t.Errorf("got %+v", m)
	}
	o.refund()
	o.refund()
	o.step(o.World)
	if mails = mailpit.Messages(); len(mails) != 4 || mails[3].Subject != "[Aval] 2 éléments à examiner" {
		t.Errorf("got %+v", mails)
	}
}
