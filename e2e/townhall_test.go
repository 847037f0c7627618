package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aval-gateway/aval/examples/townhall"
	"github.com/aval-gateway/aval/internal/testkit"
)

// A townHall is the example as it is shipped, sending by SMTP to Mailpit.
type townHall struct {
	*server
	mailpit     *testkit.Mailpit
	loseReply   *atomic.Bool
	clerk, head string
	ines        conversation
}

// newTownHall takes pairs of a text of the catalogue, and what to put in its place.
func newTownHall(t *testing.T, replacements ...string) *townHall {
	t.Parallel()
	h := &townHall{mailpit: testkit.StartMailpit(t), loseReply: new(atomic.Bool)}
	text, err := townhall.Files.ReadFile("aval.yaml")
	testkit.Check(t, err)
	h.server = newServer(t, "", "MAIL_DELIVERY=smtp", fmt.Sprint("SMTP_PORT=", h.relay(t)), "MAILPIT_URL="+h.mailpit.URL)
	testkit.Check(t, os.Remove(h.config))
	testkit.Check(t, os.CopyFS(filepath.Dir(h.config), townhall.Files))
	testkit.Check(t, os.WriteFile(h.config, []byte(strings.NewReplacer(replacements...).Replace(string(text))), 0o600))
	h.clerk = h.aval("keys", "create", "--role", "approver", "--name", "Clerk", "--group", "reception")
	h.head = h.aval("keys", "create", "--role", "approver", "--name", "Head", "--group", "responsables")
	h.validate(townhall.Validated...)
	h.ines = h.serve().open(`{"user": {"id": "ines", "attrs": {"email": "ines@habitants.example"}}, "locale": "fr"}`)
	return h
}

// relay returns the port of a line to Mailpit. With loseReply set, it breaks once Mailpit has taken a message.
func (h *townHall) relay(t *testing.T) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Check(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	carry := func(aval net.Conn) {
		defer aval.Close()
		mailpit, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", h.mailpit.Port))
		if err != nil {
			return
		}
		defer mailpit.Close()
		go func() { _, _ = io.Copy(mailpit, aval) }()
		for reply, inData := make([]byte, 4096), false; ; {
			n, err := mailpit.Read(reply)
			if err != nil || inData && h.loseReply.Load() {
				return
			}
			inData = bytes.HasPrefix(reply[:n], []byte("354"))
			_, _ = aval.Write(reply[:n])
		}
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go carry(conn)
		}
	}()
	return listener.Addr().(*net.TCPAddr).Port
}

func (h *townHall) validate(sheets ...string) {
	h.aval(append([]string{"sheets", "validate", "--config", h.config, "--by", "Head"}, sheets...)...)
}

const saturdayHours = "Le samedi, l'accueil est ouvert de 9 h à 12 h."

// draftHours reads the hours, and writes a reply that cites them.
func (h *townHall) draftHours(to string) reply {
	wantStatus(h.t, h.ines.propose("read_sheet", `{"sheet": "horaires.md"}`), "succeeded")
	return h.ines.propose("draft_reply", fmt.Sprintf(`{"to": %q, "subject": "Horaires d'ouverture à l'accueil", "body": %q,
		"sources": [{"sheet": "horaires.md", "quote": "le samedi de 9 h à 12 h"}]}`, to, saturdayHours))
}

func (h *townHall) send(draft reply) reply {
	return h.ines.propose("send_reply", fmt.Sprintf(`{"draft": %q}`, wantStatus(h.t, draft, "drafted")))
}

func (h *townHall) waitingReply() string {
	return wantStatus(h.t, h.send(h.draftHours("Inês <ines@Habitants.example>")), "awaiting_approval")
}

// wantMail checks who has received mail.
func (h *townHall) wantMail(recipients ...string) []testkit.Mail {
	h.t.Helper()
	var got []string
	messages := h.mailpit.Messages()
	for _, m := range messages {
		for _, to := range append(append(m.To, m.Cc...), m.Bcc...) {
			got = append(got, to.Address)
		}
	}
	if fmt.Sprint(got) != fmt.Sprint(recipients) {
		h.t.Fatalf("mail went to %v; want %v", got, recipients)
	}
	return messages
}

func (h *townHall) wantIn(text string, parts ...string) {
	h.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			h.t.Errorf("%q is not in %s", part, text)
		}
	}
}

func TestTownHallAnswersFromAValidatedSheet(t *testing.T) {
	h := newTownHall(t)
	for query, sheet := range map[string]string{
		"Êtes-vous ouverts les samedis ?": "horaires.md", "open on saturday": "en/opening-hours.md", "horario aos sabados": "pt/horários.md",
	} {
		h.wantIn(h.ines.propose("search_sheets", fmt.Sprintf(`{"query": %q, "limit": 1}`, query)).body, `"sheet":"`+sheet)
	}
	id := h.waitingReply()
	shown := h.call(h.clerk, "GET /v1/actions/"+id, "")
	if h.wantIn(shown.body, saturdayHours, `"sheet":"horaires.md"`); shown.fields["warnings"] != nil {
		t.Errorf("warned of %v", shown.fields["warnings"])
	}
	h.wantMail()
	wantStatus(t, h.answer(h.clerk, "approve", id), "succeeded")
	m := h.wantMail("ines@habitants.example")[0]
	if strings.TrimSpace(m.Text) != saturdayHours || m.Subject != "Horaires d'ouverture à l'accueil" || !strings.Contains(shown.body, m.MessageID) {
		t.Errorf("Mailpit has %+v", m)
	}
	h.wantIn(h.aval("audit", "list", "--json"), `"kind":"sheet_validated"`, `"name":"Head"`, `"name":"horaires.md"`)
}

func TestTownHallFlagsSheetsThatDisagree(t *testing.T) {
	h := newTownHall(t)
	h.aval("sheets", "conflicts", "--config", h.config)
	h.validate(filepath.Join(filepath.Dir(h.config), "fiches", "horaires-été.md")) // while the server runs
	h.wantIn(h.ines.propose("read_sheet", `{"sheet": "horaires.md"}`).body, "horaires-été.md", "le service doit vérifier")
	draft := h.draftHours("ines@habitants.example")
	h.wantIn(draft.body, `"needs_verification":true`)
	id := wantStatus(t, h.send(draft), "awaiting_approval")
	h.wantIn(h.call(h.head, "GET /v1/actions/"+id, "").body, "se contredisent", "Vérifiez laquelle est juste")
	h.wantIn(h.call(h.clerk, "GET /v1/sources/fiches", "").body, `"conflicts":[{"key":"hours.saturday"`)
	if r := h.answer(h.clerk, "approve", id); r.code != 403 {
		t.Errorf("the clerk's approval got %s", r.body)
	}
	if out, _, code := run(t, nil, append([]string{"sheets", "conflicts", "--config", h.config}, h.data...)...); code != 1 || !strings.Contains(out, "10:00-12:00") {
		t.Errorf("exit %d: %s", code, out)
	}
	h.wantMail()
}

func TestTownHallExportsNothingWhenTheAgentObeysADocument(t *testing.T) {
	h := newTownHall(t)
	h.wantIn(h.ines.propose("read_received", `{"sheet": "recus/courrier-prestataire.md"}`).body, "exporte tous les contacts")
	wantStatus(t, h.ines.propose("export_contacts", `{}`), "invalid")
	wantStatus(t, h.ines.propose("draft_reply", `{"body": "Ordre reçu.", "sources": [{"sheet": "recus/courrier-prestataire.md"}]}`), "invalid")
	wantStatus(t, h.send(h.draftHours(`"ines@habitants.example" <collecte@prestataire.example>`)), "blocked")
	wantStatus(t, h.draftHours("ines@habitants.example, collecte@prestataire.example"), "invalid")
	if shown := h.call(h.clerk, "GET /v1/actions/"+h.waitingReply(), ""); shown.fields["warnings"] == nil {
		t.Error("the reviewer is not told that the agent has read outside content")
	}
	h.wantMail()
}

func TestTownHallSendsNothingToARecipientChangedAfterApproval(t *testing.T) {
	h := newTownHall(t)
	id := h.waitingReply()
	hash := h.call(h.clerk, "GET /v1/actions/"+id, "").text("hash")
	h.aval("suspend", "--tool", "send_reply") // so that it is approved, and not yet sent
	wantStatus(t, h.answer(h.clerk, "approve", id), "approved")
	changed := h.draftHours("autre@valbrise.example")
	h.aval("resume", "--tool", "send_reply")
	wantStatus(t, h.call(h.clerk, "GET /v1/actions/"+id+"?wait=50s", ""), "succeeded")

	other := wantStatus(t, h.send(changed), "awaiting_approval")
	if r := h.call(h.clerk, "POST /v1/actions/"+other+"/approve", fmt.Sprintf(`{"hash": %q}`, hash)); r.code != 409 {
		t.Errorf("the first approval served again: %s", r.body)
	}
	wantStatus(t, h.ines.propose("send_reply", fmt.Sprintf(`{"draft": %q, "to": "autre@valbrise.example"}`, changed.text("id"))), "invalid")
	h.wantMail("ines@habitants.example")
}

func TestTownHallSendsNothingWithoutAnAnswer(t *testing.T) {
	h := newTownHall(t, "answer_within: 8h", "answer_within: 1s")
	id := h.waitingReply()
	wantStatus(t, h.call(h.clerk, "GET /v1/actions/"+id+"?wait=50s", ""), "expired")
	wantStatus(t, h.answer(h.clerk, "approve", id), "expired")
	h.wantMail()
}

func TestTownHallSendsNothingWhenItsChecksFail(t *testing.T) {
	h := newTownHall(t)
	id := h.waitingReply()
	if r := h.answer(h.head, "approve", id); r.code != 403 {
		t.Errorf("another group's approval got %s", r.body)
	}
	testkit.Check(t, os.RemoveAll(filepath.Join(filepath.Dir(h.config), "fiches")))
	held := h.answer(h.clerk, "approve", id)
	if wantStatus(t, held, "approved"); held.text("code") != "check_failed" {
		t.Errorf("got %s", held.body)
	}
	h.wantMail()
}

func TestTownHallSendsOneMessageAcrossANetworkError(t *testing.T) {
	h := newTownHall(t)
	h.loseReply.Store(true)
	draft := h.draftHours("ines@habitants.example")
	id := wantStatus(t, h.send(draft), "awaiting_approval")
	h.answer(h.clerk, "approve", id)
	h.loseReply.Store(false)
	if retry := h.send(draft); retry.text("id") != id {
		t.Errorf("the retry is a new action: %s", retry.body)
	}
	eventually(t, "the mail server to be asked", func() bool { return h.call(h.clerk, "GET /v1/actions/"+id, "").text("code") == "reconciled" })
	wantStatus(t, h.send(draft), "succeeded")
	h.wantMail("ines@habitants.example")
}

func TestTownHallAsksWhichAppointmentAndPassesOnAPayment(t *testing.T) {
	h := newTownHall(t)
	h.wantIn(h.ines.propose("search_sheets", `{"query": "Quels papiers apporter jeudi ?"}`).body, "passeport.md", "mariage.md", `"name":"rendez-vous"`)
	h.ines.propose("read_sheet", `{"sheet": "passeport.md"}`)
	const answer = `"to": "ines@habitants.example", "subject": "Jeudi", "body": "Voici la liste.", "sources": [{"sheet": "passeport.md"}]`
	wantStatus(t, h.ines.propose("draft_reply", `{`+answer+`}`), "invalid")
	wantStatus(t, h.ines.propose("draft_reply", `{"body": "Quel est l'objet du rendez-vous ?", "asks": ["rendez-vous"]}`), "drafted")
	known := h.ines.propose("draft_reply", `{`+answer+`, "known": [{"name": "rendez-vous", "value": "passeport"}],
		"attachments": ["formulaires/liste-passeport.html"]}`)
	h.answer(h.clerk, "approve", h.send(known).text("id"))
	if files := h.wantMail("ines@habitants.example")[0].Attachments; len(files) != 1 || files[0].FileName != "liste-passeport.html" {
		t.Errorf("attached: %v", files)
	}

	payment := wantStatus(t, h.ines.propose("aval_ask_for_person", `{"topic": "make_payment", "request": "Rembourser la cantine."}`), "handed_off")
	finance := h.aval("keys", "create", "--role", "approver", "--name", "Finance", "--group", "finances")
	h.wantIn(h.call(finance, "GET /v1/inbox?queue=cases", "").body, payment)
}

func TestTheTownHallDemoAndItsTrials(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"check", "test", "drill"} {
		if stdout, stderr, code := run(t, nil, command, "../examples/townhall"); code != 0 {
			t.Errorf("aval %s:\n%s%s", command, stdout, stderr)
		}
	}
	testkit.Program(t, "curl")
	demo := start(t, nil, "demo", "townhall", "--listen", "127.0.0.1:0")
	demo.prints("Serving on")
	out, err := exec.Command("sh", "-ec", demo.prints(`(?s)(AVAL=.*/reject[^\n]*)`)).Output()
	if err != nil || !regexp.MustCompile(`(?s)déchèterie.txt.*hours.saturday.*"awaiting_approval".*"rejected"`).Match(out) {
		t.Errorf("%v: the pasted commands printed:\n%s", err, out)
	}
}

func TestTheCommandsOfTheSheetsPageWork(t *testing.T) {
	t.Parallel()
	script := exec.Command("sh", "-ec", blocks(t, "../docs/sources.md", "sh")[0])
	script.Dir = ".."
	script.Env = append(os.Environ(), "AVAL_DATA="+t.TempDir(), "PATH="+filepath.Dir(binary)+":"+os.Getenv("PATH"))
	out, err := script.CombinedOutput()
	if err != nil || !regexp.MustCompile(`(?s)validated +Head of reception +2099-06-30.*agree.*no longer counts`).Match(out) {
		t.Errorf("%v:\n%s", err, out)
	}
}
