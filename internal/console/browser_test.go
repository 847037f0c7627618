package console

import (
	"fmt"
	"os"
	"testing"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/testkit/browsertest"
)

// logIn opens a page of the console in a browser, by way of the login form.
func (s *shop) logIn(page *browsertest.Page, name, path string) {
	s.T.Helper()
	page.Go(s.url + path)
	page.Fill(`[name=name]`, name)
	page.Fill(`[name=password]`, password)
	page.Enter()
}

func (s *shop) atDesk(t *testing.T, path string) *browsertest.Page {
	page := browsertest.New(t)
	s.hire("Ana", desk)
	s.logIn(page, "Ana", path)
	return page
}

func TestApprovingOnAPhoneByKeyboardWithoutScript(t *testing.T) {
	s := newShop(t)
	_, id := s.refund("ines", `{"order": "A1", "amount": 42.50, "note": "<img src=x onerror=alert(1)> pay \u202e001", "items": [{"sku": "<b>K</b>", "serial": 9007199254740993}]}`)
	s.hire("Ana", desk)
	page := browsertest.New(t)
	page.WithoutScript()
	page.Resize(360, 740)
	s.logIn(page, "ana", root)
	page.TabTo(".menu-button")
	page.Press("\r")
	page.Shows("Stop switch")
	page.Press("\x1b")
	page.TabTo(".list a")
	page.Enter()
	page.Shows("Refund your order", "Order A1", "€42.50 goes back", "cannot be taken back", "Refunds over €20 are checked.", "4\u00a0h left",
		"<img src=x onerror=alert(1)> pay U+202E001", "<b>K</b>", "9007199254740993", "42.50")
	if page.Has("main img, main b") {
		t.Error("an argument became markup")
	}
	page.TabTo("#approve")
	page.Enter()
	page.Shows("This was carried out.", "Ana approved")
	s.wantStatus(id, action.Succeeded)
	s.wantSent(`{"amount":42.50,"customer":"ines","items":[{"serial":9007199254740993,"sku":"<b>K</b>"}],"note":"<img src=x onerror=alert(1)> pay ` + "\u202e" + `001"}`)
}

func TestAskingThenRejecting(t *testing.T) {
	s := newShop(t)
	conv, id := s.refund("ines", `{"order": "A1", "amount": 42}`)
	page := s.atDesk(t, actionPath(id))
	page.Click("#ask summary")
	page.Fill("#ask textarea", "Was it opened?")
	page.Follow("#ask button")
	page.Shows("Question asked")
	if got := s.Get(conv.AgentToken, id).Question; got != "Was it opened?" {
		t.Errorf("the agent is asked %q", got)
	}

	s.Must(s.Gate.Reply(t.Context(), s.As(conv.UserToken), id, "Yes, <i>and</i> used."))
	page.Shows("Something has changed")
	page.Follow("#stale a")
	page.Shows("Yes, <i>and</i> used.")
	page.Click("#reject summary")
	page.Fill("#reject textarea", "Used goods are not refunded.")
	page.Follow("#reject button")
	page.Shows("Rejected", "Nothing was carried out.", "Used goods are not refunded.")
	s.wantStatus(id, action.Rejected)
	s.wantSent()
}

func TestACorrectionIsJudgedLikeAnyProposal(t *testing.T) {
	s := newShop(t)
	conv, id := s.refund("ines", `{"order": "A1", "amount": 42, "receipt_to": "till@shop.example", "note": "\nFirst\r\nsecond "}`)
	page := s.atDesk(t, actionPath(id))
	const amount, receiptTo = `[name=f-1]`, `[name=f-5]`
	page.Follow("#correct")
	page.Fill(receiptTo, "someone@elsewhere.example")
	page.Follow("#submit")
	page.Shows("The correction was not accepted", "Receipts go only to the shop's own addresses.")
	page.Audit("correct-refused")
	s.wantStatus(id, action.AwaitingApproval)

	page.Fill(receiptTo, "till@shop.example")
	page.Fill(amount, "30,50")
	page.Follow("#submit")
	page.Shows("The visitor must confirm this first", "What changed", "€30.50")
	page.Audit("corrected")
	corrected := s.wantStatus(id, action.Superseded).ReplacedBy
	s.wantSent()

	s.Confirm(conv, corrected)
	page.Shows("Something has changed")
	page.Follow("#stale a")
	page.Follow("#approve")
	s.wantSent(`{"amount":30.50,"customer":"ines","note":"\nFirst\r\nsecond ","receipt_to":"till@shop.example"}`)
}

func TestAStalePageApprovesNothing(t *testing.T) {
	s := newShop(t)
	conv, id := s.refund("ines", `{"order": "A1", "amount": 42}`)
	live := s.atDesk(t, actionPath(id))
	still := live.Another()
	still.WithoutScript()
	s.logIn(still, "Ana", actionPath(id))

	s.Confirm(conv, s.Propose(conv, "refund", `{"order": "A1", "amount": 900}`).ID)
	live.Until(`document.querySelector("#approve").disabled`)
	live.Shows("Something has changed", "€42.00")
	live.Lacks("900")
	still.Follow("#approve")
	still.Shows("Your answer was not recorded", "Replaced", "Open the request that replaces it")
	s.wantSent()
}

func TestTheInboxFollowsWithoutTakingTheFocus(t *testing.T) {
	s := newShop(t)
	_, first := s.refund("ines", `{"order": "A1", "amount": 42}`)
	page := s.atDesk(t, root)
	page.TabTo(".list a")
	_, urgent := s.refund("marc", `{"order": "B2", "amount": 2000}`)
	page.Shows("Order B2")
	got := browsertest.Eval[string](page, `document.querySelector(".list a").pathname + " " + document.activeElement.pathname`)
	if want := actionPath(urgent) + " " + actionPath(first); got != want {
		t.Errorf("the first item and the focus are %s, want %s", got, want)
	}
}

func TestAVisitorWhoDeclinedIsHandedOffAndAnswered(t *testing.T) {
	s := newShop(t)
	conv := s.Conversation("ines")
	const again = `{"order": "A1", "amount": 42}`
	declined := s.Propose(conv, "refund", again)
	s.Must(s.Gate.Decline(t.Context(), s.As(conv.UserToken), s.Seen(conv.UserToken, declined.ID)))
	var last *gate.View
	for range 10 {
		if last = s.Propose(conv, "refund", again); last.Status.Open() {
			t.Fatal("the visitor is asked a second time")
		}
	}
	if last.Case == nil {
		t.Fatalf("after ten more tries the action is %s, with no case", last.Status)
	}

	page := s.atDesk(t, root+"?queue=cases")
	if n := browsertest.Eval[int](page, `document.querySelectorAll(".list a").length`); n != 1 {
		t.Errorf("%d cases, want 1", n)
	}
	page.Follow(".list a")
	page.Shows("Asked again and again after a refusal")
	page.Follow(`[value=claim]`)
	page.Click("#take-over summary")
	page.Follow("#take-over button")
	page.Shows("Ana is on it", "The assistant can change nothing")
	if v := s.Propose(conv, "refund", `{"order": "C3", "amount": 5}`); v.Code != action.Paused {
		t.Errorf("while she has taken over, a proposal is %s (%s)", v.Status, v.Code)
	}

	page.Fill("#case textarea", "I will call you")
	s.Must(s.Gate.Reply(t.Context(), s.As(conv.UserToken), last.Case.ID, "Is anyone there?"))
	page.Shows("Is anyone there?") // and what she has typed stays
	page.Follow(`[value=close]`)
	page.Shows("Closed just now")
	if v := s.Get(conv.UserToken, last.Case.ID); v.Case.State != action.CaseClosed || v.Messages[len(v.Messages)-1].Text != "I will call you" {
		t.Errorf("the visitor sees %+v and %+v", v.Case, v.Messages)
	}
	s.wantSent()
}

func TestWhatWasDoneByHandDoesNotRunOnResume(t *testing.T) {
	s := newShop(t)
	_, byHand := s.refund("ines", `{"order": "A1", "amount": 42}`)
	_, other := s.refund("marc", `{"order": "B2", "amount": 43}`)
	page := s.atDesk(t, root+"stop")
	watching := page.Another()
	s.logIn(watching, "Ana", root+"catalogue")
	page.Fill(`#suspend [name=reason]`, "The till is down")
	page.Follow(`#suspend button`)
	watching.Shows("Everything is stopped.", "The till is down")
	if !watching.Has(`#sections [aria-current][href$=catalogue]`) {
		t.Error("the menu has lost its place")
	}

	for _, id := range []string{other, byHand} {
		page.Go(s.url + actionPath(id))
		page.Follow("#approve")
		page.Shows("On hold", "The till is down", "until then, Aval may still carry it out")
	}
	page.Audit("held")
	page.Follow("#take-over button")
	page.Follow("#mark-done button")
	page.Shows("This was done by hand")
	page.Go(s.url + root + "stop")
	page.Audit("stopped")
	page.Follow(`[value=resume]`)
	page.Shows("Everything is running.")
	s.Pass(0)
	s.wantStatus(byHand, action.Succeeded)
	s.wantSent(`{"amount":43,"customer":"marc"}`)
}

// fill puts something in each queue, and returns the address of every page.
func (s *shop) fill() map[string]string {
	key := s.Approver("Rui", "desk")
	_, done := s.refund("leo", `{"order": "D4", "amount": 60}`)
	s.Approve(key, done)
	_, lost := s.refund("eva", `{"order": "lost", "amount": 5}`)
	_, large := s.refund("marc", `{"order": "B2", "amount": 2000}`)
	s.Approve(key, large)
	conv, waiting := s.refund("ines", `{"order": "A1", "amount": 42.50, "urgent": true, "method": "card", "note": "Broken on \u200barrival", "items": [{"sku": "K-7"}]}`)
	s.Propose(conv, "wire_money", `{}`)
	return map[string]string{
		"inbox": root, "cases": root + "?queue=cases&tool=&tenant=default", "empty": root + "?queue=held",
		"review": actionPath(waiting), "quorum": actionPath(large), "unknown": actionPath(lost), "done": actionPath(done),
		"correct": actionPath(waiting) + "/correct",
		"draft":   actionPath(s.Propose(conv, "draft_reply", `{"text": "Dear Inês,\nWe are sorry."}`).ID),
		"case":    actionPath(s.Propose(conv, catalog.AskForPerson, `{"request": "Her parcel came twice."}`).ID),
		"stop":    root + "stop", "overview": root + "overview", "log": root + "log", "timeline": root + "log/" + done,
		"catalogue": root + "catalogue", "people": root + "people", "person": root + "people/new", "account": root + "account",
		"team-sheet": teamSheetPath,
		"missing":    root + "nowhere", "login": root + "login",
	}
}

func TestEveryPageIsAccessible(t *testing.T) {
	s := newShop(t)
	pages := s.fill()
	s.hire("Ana Costa", boss)
	page := browsertest.New(t)
	s.logIn(page, "Ana Costa", root)
	for name, path := range pages {
		page.Language("fr") // its words are the longest
		page.Go(s.url + path)
		page.Audit(name + "-fr")
		for _, language := range picturedLanguages() {
			page.Language(language)
			page.Go(s.url + path)
			page.Audit(fmt.Sprint(name, "-", language))
		}
	}
}

// picturedLanguages are the other two, when someone wants pictures to look at.
func picturedLanguages() []string {
	if os.Getenv("AVAL_SCREENSHOTS") == "" {
		return nil
	}
	return []string{"en", "pt"}
}
