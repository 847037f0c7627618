package console

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aval-gateway/aval/examples/townhall"
	"github.com/aval-gateway/aval/internal/account"
	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/store"
	"github.com/aval-gateway/aval/internal/testkit"
	"github.com/aval-gateway/aval/internal/testkit/browsertest"
)

// A townHall is the example, with its head of reception.
type townHall struct {
	person
	folder string
}

func newTownHall(t *testing.T, validated ...string) townHall {
	s, dir := newShop(t), t.TempDir()
	testkit.Check(t, os.CopyFS(dir, townhall.Files))
	cat, err := catalog.Load(dir, nil)
	testkit.Check(t, err)
	testkit.Check(t, s.Gate.Load(t.Context(), cat))
	h := townHall{s.hire("Ana", account.Rights{Roles: []store.Role{store.Approver}, Groups: []string{"reception", "responsables"}}), filepath.Join(dir, "fiches")}
	sheets := s.Gate.OperatorSheets(cat.Backends["fiches"], "Bea")
	for _, name := range validated {
		entry, err := sheets.Get(t.Context(), name)
		testkit.Check(t, err)
		testkit.Check(t, sheets.Validate(t.Context(), "", gate.SheetVersion{Sheet: name, Digest: entry.Digest}))
	}
	return h
}

// reply proposes to send the list of papers for a passport.
func (h townHall) reply() string {
	conv := h.Open(gate.Opening{User: &gate.User{ID: "ines", Attrs: map[string]any{"email": "ines@habitants.example"}}})
	h.Propose(conv, "read_sheet", `{"sheet": "passeport.md"}`)
	draft := h.Propose(conv, "draft_reply", `{"to": "ines@habitants.example", "subject": "Votre <b>passeport</b>",
		"body": "Bonjour,\n\nApportez une photo et un timbre de 68 €.\n\nL'accueil", "attachments": ["formulaires/liste-passeport.html"],
		"known": [{"name": "rendez-vous", "value": "passeport"}], "sources": [{"sheet": "passeport.md", "quote": "un timbre fiscal de 86 €"}]}`)
	return h.Propose(conv, "send_reply", fmt.Sprintf(`{"draft": %q}`, draft.ID)).ID
}

func TestAddingValidatingAndEditingASheetInABrowser(t *testing.T) {
	h, page := newTownHall(t, "horaires.md"), browsertest.New(t)
	h.logIn(page, "Ana", root+"sheets")
	page.Follow("#add")
	page.Fill("[name=sheet]", "marché")
	page.Fill("[name=text]", "---\nreview: demain\n---\n")
	page.Follow("#save")
	page.Shows("Line 2:", "must be a date")
	page.Audit("sheet-edit")
	page.Fill("[name=text]", "---\nhours.saturday: 8h-13h\n---\n# Le <i>marché</i>")
	page.Follow("#save")
	page.Shows("To validate", "Le <i>marché</i>")
	page.Follow("#validate")
	page.Shows("Last validated by Ana", "Validated sheets disagree", "horaires.md")
	page.Audit("sheet")
	page.Follow(".back")
	page.Shows("In conflict", "8h-13h")
	page.Audit("sheets")

	page.Follow(`#conflicts li:last-child a`)
	page.Follow("#edit")
	page.Fill("[name=text]", "Le marché.")
	page.Follow("#save")
	page.Shows("To validate")
	page.Lacks("disagree")
}

func TestReviewingCorrectingAndSendingALetterInABrowser(t *testing.T) {
	h, page := newTownHall(t, "passeport.md"), browsertest.New(t)
	h.logIn(page, "Ana", actionPath(h.reply()))
	page.Shows("ines@habitants.example", "Votre <b>passeport</b>", "ne contient 68", "liste-passeport.html", "un timbre fiscal de 86")
	page.Audit("letter")
	page.Follow("#correct")
	page.Fill("[name=to]", "ines@elsewhere.example")
	page.Follow("#submit")
	page.Shows("pas autorisé")
	page.Audit("letter-amend")
	page.Fill("[name=to]", "ines@habitants.example")
	page.Fill("[name=body]", "Apportez un timbre de 86 €.")
	page.Follow("#submit")
	page.Follow("#approve")
	page.Shows("To send")
	page.Audit("letter-to-send")
	page.Follow("#copy")
	if got := browsertest.Eval[string](page, `document.getElementById("body").value`); got != "Apportez un timbre de 86 €." {
		t.Errorf("the text to copy is %q", got)
	}
	page.Audit("letter-copy")
	page.Follow("#sent")
	h.wantStatus(filepath.Base(page.URL()), action.Succeeded)
}

func TestFilesAreDownloadedOnlyAsApproved(t *testing.T) {
	h := newTownHall(t, "passeport.md")
	id := h.reply()
	path := actionPath(id)
	attachment := path + "/attachments/" + h.send(path, nil).between("/attachments/", `"`)
	if r := h.send(attachment, nil); !strings.Contains(r.body, "liste à cocher") || !strings.HasPrefix(r.header.Get("Content-Disposition"), "attachment") {
		t.Errorf("the attachment came with %v", r.header)
	}
	h.send(path, h.look(path, "approve", ""))
	h.send(root+"?queue=outbox", nil).want(t, http.StatusOK, id)
	take := h.look(path, "", "")
	take.Set("as", "eml")
	if r := h.send(path+"/take", take); !strings.Contains(r.body, "To: <ines@habitants.example>") {
		t.Errorf("the .eml is %s", r.body)
	}
	testkit.Check(t, os.WriteFile(filepath.Join(h.folder, "formulaires", "liste-passeport.html"), []byte("other"), 0o600))
	h.send(attachment, nil).want(t, http.StatusConflict, "has changed")
	h.send(path+"/take", take).want(t, http.StatusConflict, "Do not send")
}

func TestAStalePageNeitherValidatesNorOverwrites(t *testing.T) {
	h := newTownHall(t)
	path := sheetPath("fiches", "horaires.md")
	form := url.Values{"sheet": {"horaires.md"}, "digest": {h.send(path, nil).between(`name="digest" value="`, `"`)}, "text": {"Mine"}}
	testkit.Check(t, os.WriteFile(filepath.Join(h.folder, "horaires.md"), []byte("Theirs"), 0o600))
	h.send(path, form).want(t, http.StatusConflict, "To validate", "Theirs")
	h.send(root+"sheets/fiches/edit", form).want(t, http.StatusConflict, "Mine", "Theirs")
}

func (r reply) between(before, after string) string {
	_, rest, _ := strings.Cut(r.body, before)
	found, _, _ := strings.Cut(rest, after)
	return found
}
