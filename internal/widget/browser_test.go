package widget

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/i18n"
	"github.com/aval-gateway/aval/internal/oidc"
	"github.com/aval-gateway/aval/internal/store"
	"github.com/aval-gateway/aval/internal/testkit"
	"github.com/aval-gateway/aval/internal/testkit/browsertest"
)

// All share one Chromium, which is slow to start.
func TestInABrowser(t *testing.T) {
	browser := browsertest.New(t)
	for name, test := range map[string]func(*testing.T, *stage, *browsertest.Page){
		"every state":     everyStateInEachLanguage,
		"values":          valuesAreExactAndStayText,
		"double click":    aDoubleClickAnswersOnce,
		"changed":         aClickAsTheCardChangesIsIgnored,
		"keyboard":        theWholeWayByKeyboard,
		"two tabs":        twoTabsAndAReloadAgree,
		"expiry":          nothingCanBeAnsweredLate,
		"reconnect":       aLostConnectionIsResumed,
		"another visitor": aNewTokenStartsAfresh,
		"hosted page":     aLinkOpensThePageOnce,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newStage(t, oidc.Config{}), browser.For(t))
		})
	}
}

func everyStateInEachLanguage(t *testing.T, s *stage, page *browsertest.Page) {
	desk := s.Approver("Rui", "desk")
	for _, locale := range []string{"en", "fr", "pt"} {
		b, conv := s.visit(t, page, "ines-"+locale, locale)
		ctx, user := t.Context(), s.As(conv.UserToken)
		confirmed := func(order string) string { return s.Confirm(conv, s.refund(conv, order+"-"+locale)).ID }
		answer := func(key, id, comment string) gate.Answer {
			return gate.Answer{Action: id, Hash: s.Get(key, id).Hash, Comment: comment}
		}
		shows := func(id, status, headline string, texts ...string) {
			t.Helper()
			b.shows(id, status, append(texts, i18n.Say(locale, "card.headline."+headline))...)
		}

		expired := s.refund(conv, "forgotten")
		s.Pass(11 * time.Minute)
		shows(expired, "expired", "expired", "Call the shop.")

		s.refund(conv, "theirs")
		s.Propose(conv, "get_order", `{"id": "plain"}`)
		asked := s.Propose(conv, "refund", `{"id": "o1", "amount": 19.10}`).ID
		seen := s.Get(conv.UserToken, asked)
		shows(asked, "awaiting_confirmation", "confirm",
			seen.Summary.What, seen.Summary.Object, seen.Summary.Consequences, seen.Summary.Undo, seen.Warnings[0], "19.10", "9:5")
		if n := b.cards(); n != 2 {
			t.Errorf("%d cards: a refusal and a plain read should have none", n)
		}

		shows(s.Propose(conv, "get_order", `{"id": "stale"}`).ID, "succeeded", "note", "This may be a day old.")
		shows(confirmed("done"), "succeeded", "done", i18n.Say(locale, "card.dispute"))
		shows(confirmed("refused"), "failed", "failed", "Call the shop.")
		shows(confirmed("lost"), "unknown", "unknown", "Call the shop.")
		shows(confirmed("large"), "awaiting_approval", "staff", i18n.Say(locale, "card.cancel"))
		shows(s.Must(s.Gate.Ask(ctx, s.As(desk), answer(desk, confirmed("large-q"), "Which card?"))).ID, "needs_info", "question", "Which card?")
		shows(s.Must(s.Gate.Reject(ctx, s.As(desk), answer(desk, confirmed("large-no"), "Too old."))).ID, "rejected", "rejected", "Too old.")
		shows(s.Must(s.Gate.Cancel(ctx, user, confirmed("large-back"))).ID, "cancelled", "cancelled")
		shows(s.Must(s.Gate.Dispute(ctx, user, confirmed("large-wrong"), "Not mine")).ID, "handed_off", "handed_off", "Not mine")
		shows(s.Must(s.Gate.Decline(ctx, user, answer(conv.UserToken, s.refund(conv, "no"), ""))).ID, "declined", "declined")

		held := s.refund(conv, "slow")
		testkit.Check(t, s.Gate.Suspend(ctx, s.As(desk), store.Stop{}))
		shows(s.Confirm(conv, held).ID, "approved", "approved", i18n.Say(locale, "card.cancel"))
		testkit.Check(t, s.Gate.Resume(ctx, s.As(desk), "", ""))
		go func() { _, _ = s.Gate.Step(ctx) }()
		shows(held, "running", "running")
		b.Until("!" + within(held, " button"))
		b.Audit("running-" + locale)
		s.slow <- struct{}{}
		shows(held, "succeeded", "done")

		stale := s.refund(conv, "dearer")
		s.fee.Add(1)
		next := s.Confirm(conv, stale).ReplacedBy
		shows(next, "awaiting_confirmation", "confirm", i18n.Say(locale, "card.changed"), i18n.Say(locale, "card.before"),
			s.Get(conv.UserToken, next).Summary.Consequences)
		b.Until("!" + within(stale, ""))
		b.usable(next, "confirm")
		b.Audit("states-" + locale)
	}
}

func valuesAreExactAndStayText(t *testing.T, s *stage, page *browsertest.Page) {
	b, conv := s.visit(t, page, "ines", "en")
	id := s.Propose(conv, "refund", fmt.Sprintf(
		`{"id": "<img src=x onerror=alert(1)>", "amount": 9007199254740993, "note": "\u202egro.elpmaxe\n\ndata: %s"}`, strings.Repeat("w", 300))).ID
	b.shows(id, "awaiting_confirmation", "<img src=x onerror=alert(1)>", "9007199254740993", "U+202Egro.elpmaxe\n\ndata: www")
	if browsertest.Eval[bool](page, within(id, " img")+` !== null`) {
		t.Error("an argument became markup")
	}
	b.usable(id, "confirm")
	b.Audit("values")
}

func aDoubleClickAnswersOnce(t *testing.T, s *stage, page *browsertest.Page) {
	b, conv := s.visit(t, page, "ines", "en")
	id := s.refund(conv, "o1")
	browsertest.Eval[bool](page, `(button => (button.click(), button.click(), true))(`+b.usable(id, "confirm")+`)`)
	b.shows(id, "succeeded")
	if s.answers.Load() != 1 || s.refunds.Load() != 1 {
		t.Errorf("%d answers and %d refunds, want one of each", s.answers.Load(), s.refunds.Load())
	}

	b.click(id, "start-dispute", 1)
	b.Press("Wrong order")
	b.click(id, "dispute", 1)
	b.shows(id, "succeeded", "You wrote", "Wrong order", "Staff have been told")

	declined := s.refund(conv, "o2")
	b.click(declined, "decline", 2)
	b.shows(declined, "declined")
}

func aClickAsTheCardChangesIsIgnored(t *testing.T, s *stage, page *browsertest.Page) {
	b, conv := s.visit(t, page, "ines", "en")
	above, first := s.refund(conv, "o0"), s.Propose(conv, "refund", `{"id": "o1", "amount": 10}`).ID
	b.usable(first, "confirm")
	browsertest.Eval[bool](page, `window.changes = 0, addEventListener("aval-change", () => {
		`+root+`.querySelector("[part=card]:last-child [data-verb=confirm]")?.click();
		changes++;
	}), true`)

	second := s.Propose(conv, "refund", `{"id": "o1", "amount": 1000}`).ID // in the place of the first
	b.shows(second, "awaiting_confirmation", "1000", "Before: 10")
	b.usable(second, "confirm")
	s.Must(s.Gate.Cancel(t.Context(), s.As(conv.UserToken), above)) // which shrinks, so that the other moves
	b.shows(above, "cancelled")
	b.usable(second, "confirm")
	if n := s.answers.Load(); n != 0 || browsertest.Eval[int](page, `changes`) < 2 {
		t.Errorf("%d clicks were taken as answers", n)
	}
}

func theWholeWayByKeyboard(t *testing.T, s *stage, page *browsertest.Page) {
	b, conv := s.visit(t, page, "ines", "en")
	id, desk := s.refund(conv, "large"), s.Approver("Rui", "desk")
	press := func(verb string) {
		b.usable(id, verb)
		b.tabTo("[data-verb=" + verb + "]")
		b.Press("\r")
	}
	press("confirm")
	b.shows(id, "awaiting_approval")
	b.Until(root + `.activeElement === ` + within(id, ""))
	b.Until(root + `.querySelector("[aria-live]").textContent === "Waiting for staff. Refund your order"`)

	question := s.Seen(desk, id)
	question.Comment = "Which card?"
	s.Must(s.Gate.Ask(t.Context(), s.As(desk), question))
	b.shows(id, "needs_info")
	b.tabTo("textarea")
	b.Press("The blue one")
	press("reply")
	b.shows(id, "awaiting_approval", "The blue one")
	press("cancel")
	b.shows(id, "cancelled")
	press("close")
	b.Until("!" + within(id, ""))

	b.Go(b.URL())
	b.shows(s.refund(conv, "o2"), "awaiting_confirmation")
	if b.cards() != 1 {
		t.Error("a closed card came back")
	}
}

func twoTabsAndAReloadAgree(t *testing.T, s *stage, page *browsertest.Page) {
	first, conv := s.visit(t, page, "ines", "en")
	id := s.refund(conv, "large")
	second := tab{page.Another(), t}
	second.Go(first.URL())
	first.shows(id, "awaiting_confirmation")
	second.click(id, "confirm", 1)
	first.shows(id, "awaiting_approval")
	first.Go(first.URL())
	first.shows(id, "awaiting_approval")
	s.Approve(s.Approver("Rui", "desk"), id)
	first.shows(id, "succeeded")
	second.shows(id, "succeeded")
}

func nothingCanBeAnsweredLate(t *testing.T, s *stage, page *browsertest.Page) {
	b, conv := s.visit(t, page, "ines", "en")
	id := s.refund(conv, "brief")
	b.shows(id, "awaiting_confirmation", "Time is up")
	browsertest.Eval[bool](page, within(id, " [data-verb=confirm]")+`.click(), true`)
	s.Pass(time.Second)
	b.shows(id, "expired")
	if s.answers.Load() != 0 {
		t.Error("a late click was sent")
	}
}

func aLostConnectionIsResumed(t *testing.T, s *stage, page *browsertest.Page) {
	b, conv := s.visit(t, page, "ines", "en")
	id := s.refund(conv, "o1")
	b.usable(id, "confirm")
	s.down.Store(true)
	s.aval.CloseClientConnections()
	b.says("connection is lost")
	b.click(id, "confirm", 1)
	b.shows(id, "awaiting_confirmation", "may not have arrived")
	b.Audit("offline")

	missed := s.refund(conv, "o2")
	s.down.Store(false)
	browsertest.Eval[bool](page, `dispatchEvent(new Event("online"))`)
	b.shows(missed, "awaiting_confirmation")
	b.click(id, "confirm", 1)
	b.shows(id, "succeeded")
	if !s.resumed.Load() || b.cards() != 2 || s.refunds.Load() != 1 {
		t.Errorf("resumed: %t, with %d cards and %d refunds", s.resumed.Load(), b.cards(), s.refunds.Load())
	}
}

func aNewTokenStartsAfresh(t *testing.T, s *stage, page *browsertest.Page) {
	b, conv := s.visit(t, page, "ines", "en")
	id := s.refund(conv, "o1")
	b.usable(id, "confirm")
	browsertest.Eval[bool](page, `addEventListener("aval-expired", () => { window.expired = true }), true`)
	_, err := s.Gate.Renew(t.Context(), s.As(s.AppKey), conv.ID, 0)
	testkit.Check(t, err)
	b.says("session has ended")
	b.Until(`window.expired && ` + within(id, " [data-verb=confirm]") + `.ariaDisabled === "true"`)

	marc := s.Conversation("marc")
	browsertest.Eval[string](page, fmt.Sprintf(`document.querySelector("aval-card").token = %q`, marc.UserToken))
	b.shows(s.refund(marc, "o2"), "awaiting_confirmation")
	if b.cards() != 1 {
		t.Error("the last visitor's card is still shown")
	}
}

func aLinkOpensThePageOnce(t *testing.T, s *stage, page *browsertest.Page) {
	b, conv := tab{page, t}, s.Open(gate.Opening{User: &gate.User{ID: "ines"}, Locale: "pt"})
	id := s.refund(conv, "o1")
	s.refund(conv, "another")
	page.Language("fr")
	page.Go(s.aval.URL + "/actions/" + id)
	page.Shows("Répondez là où")
	page.Audit("hosted-plain")

	link := s.link(id)
	scanner := page.Another()
	scanner.Go(link)
	page.Go(link)
	page.Audit("hosted-link")
	page.Follow("button")
	b.shows(id, "awaiting_confirmation", "Reembolsar")
	if strings.Contains(page.URL(), "aval_") || b.cards() != 1 {
		t.Errorf("%s has %d cards", page.URL(), b.cards())
	}
	s.fee.Add(1)
	b.click(id, "confirm", 1)
	b.Until("!" + within(id, ""))
	next := s.Get(conv.UserToken, id).ReplacedBy
	b.usable(next, "confirm")
	page.Audit("hosted-card")

	page.Go(link) // the same browser may come back by it
	b.click(next, "confirm", 1)
	b.shows(next, "succeeded")
	scanner.Follow("button")
	scanner.Shows("This link does not work")
}
