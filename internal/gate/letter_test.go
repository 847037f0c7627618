package gate_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/mail/mailtest"
	"github.com/aval-gateway/aval/internal/sources"
	"github.com/aval-gateway/aval/internal/store"
	"github.com/aval-gateway/aval/internal/testkit"
)

func TestADraftCitesOnlyWhatItsConversationRead(t *testing.T) {
	d := newDesk(t, "manual")
	const cites = `{"body": "b", "sources": [{"sheet": "hours.md"}]}`
	refused := func(arguments, why string) {
		t.Helper()
		d.wantIn(d.want(d.Propose(d.ines, "draft", arguments), action.Invalid, action.InvalidDraft).Message, why)
	}
	d.finds("hours")
	d.Propose(d.Conversation("ines"), "read", `{"sheet": "hours.md"}`)
	refused(cites, "has not read")
	d.read("hours.md")
	d.add("hours.md", saturday+"\nClosed in August.")
	refused(cites, "has changed since it was read")
	d.read("hours.md")
	d.want(d.Propose(d.ines, "draft", cites), action.Drafted, "")

	d.write("letter.md", "Anything.")
	d.Propose(d.ines, "read_any", `{"sheet": "letter.md"}`)
	refused(`{"body": "b", "sources": [{"sheet": "letter.md"}]}`, "is not validated")
	refused(`{"body": "b", "sources": [{"sheet": "hours.md", "quote": "Open on Sundays"}]}`, "is not in the sheet")
	refused(`{"body": "b", "attachments": ["map.pdf"]}`, "not an attachment")
	refused(`{"body": "b", "sources": [{"sheet": "hours.md"}], "attachments": ["letter.md"]}`, "not an attachment")
	refused(`{"body": "b", "to": "a@home.example, b@home.example"}`, "exactly one")
	refused(`{"body": "b", "subject": "s\r\nBcc: b@home.example"}`, "one line")
	refused(`{"body": "12\u202e34"}`, "invisible")
	d.want(d.Propose(d.ines, "draft", `{"body": "b", "cc": "b@home.example"}`), action.Invalid, action.InvalidArguments)
}

func TestWhatMustBeKnownFirstIsAskedFor(t *testing.T) {
	d := newDesk(t, "manual")
	d.read("passport.md")
	d.read("hours.md")
	const cited = `"sources": [{"sheet": "passport.md"}]`
	for arguments, want := range map[string]action.Status{
		`{"body": "Bring a photo.", ` + cited + `}`:                                                                 action.Invalid,
		`{"body": "Bring a photo."}`:                                                                                action.Invalid,
		`{"body": "Bring a photo.", "sources": [{"sheet": "hours.md"}]}`:                                            action.Invalid,
		`{"body": "Bring a photo.", "asks": ["appointment"]}`:                                                       action.Invalid,
		`{"body": "Well?", "asks": ["name"]}`:                                                                       action.Invalid,
		`{"body": "b", "known": [{"name": "appointment", "value": "?"}]}`:                                           action.Invalid,
		`{"body": "For what?", "asks": ["appointment"], "sources": [{"sheet": "passport.md", "quote": "a photo"}]}`: action.Invalid,
		`{"body": "b", "known": [{"name": "appointment", "value": "wedding"}], ` + cited + `}`:                      action.Invalid,
		`{"body": "b", "known": [{"name": "appointment", "value": "Passport"}], ` + cited + `}`:                     action.Drafted,
		`{"body": "Which appointment is it?", "asks": ["appointment"]}`:                                             action.Drafted,
	} {
		if got := d.Propose(d.ines, "draft", arguments); got.Status != want {
			t.Errorf("%s: %s; want %s", arguments, got.Status, want)
		}
	}
	hedged := d.Propose(d.ines, "draft", `{"body": "It is 86 €. For what?", "asks": ["appointment"], `+cited+`}`)
	d.wantIn(hedged.Message, "no cited sheet contains 86 €")
}

func TestWhatWasShownIsSentOnce(t *testing.T) {
	d := newDesk(t, "smtp")
	draft := d.draft()
	for _, other := range []*gate.Ticket{d.Conversation("marc"), d.Conversation("ines")} {
		d.want(d.Propose(other, "send", `{"draft": "`+draft.ID+`"}`), action.Invalid, action.InvalidDraft)
	}
	d.want(d.send("send", d.Propose(d.ines, "draft", `{"body": "No recipient."}`).ID), action.Invalid, action.InvalidDraft)
	waiting := d.send("send", draft.ID)
	shown := d.Get(d.clerk, waiting.ID)
	if l := shown.Letter; l.To != "ines@home.example" || l.Citations[0].Sheet != "hours.md" || shown.Arguments["body"] != "From 9h to 12h." {
		t.Errorf("the reviewer sees %+v", shown)
	}
	digest := shown.Letter.Attachments[0].Digest
	if _, data, err := d.Gate.Attachment(t.Context(), d.As(d.clerk), waiting.ID, digest); string(data) != "the map" {
		t.Errorf("the attachment opens as %q, %v", data, err)
	}
	d.wantMail(0)
	d.want(d.Approve(d.clerk, waiting.ID), action.Succeeded, "")
	d.wantIn(string(d.inbox.Messages()[0].Data), "To: <ines@home.example>", "<"+shown.Letter.MessageID+">", "From 9h to 12h.", "dGhlIG1hcA==")

	d.Pass(time.Hour)
	d.want(d.send("send", draft.ID), action.Blocked, action.AlreadySent)
	d.want(d.send("send_unchecked", draft.ID), action.Blocked, action.AlreadySent)
	d.wantMail(1)
	d.write("map.pdf", "another")
	if _, _, err := d.Gate.Attachment(t.Context(), d.As(d.clerk), waiting.ID, digest); !errors.Is(err, sources.ErrChanged) {
		t.Errorf("another file opens in its place: %v", err)
	}
}

func TestRevalidatingAChangedSheetRevivesNoConsent(t *testing.T) {
	d := newDesk(t, "smtp")
	waiting := d.send("send", d.draft().ID)
	d.add("hours.md", strings.Replace(saturday, "noon", "11am", 1))
	d.want(d.Approve(d.clerk, waiting.ID), action.Blocked, action.SourceChanged)
	d.wantMail(0)
}

func TestALostReplyIsUnknownAndARefusalFailed(t *testing.T) {
	d := newDesk(t, "smtp")
	draft := d.draft()
	d.inbox.Fail(mailtest.RefuseRecipient)
	d.want(d.send("send_unchecked", draft.ID), action.Failed, action.BackendRefused)
	d.inbox.Fail(mailtest.LoseReply)
	lost := d.want(d.send("send_unchecked", draft.ID), action.Unknown, action.ConnectionLost)
	d.inbox.Fail(mailtest.None)
	d.Pass(time.Hour)
	if again := d.send("send_unchecked", draft.ID); again.ID != lost.ID || again.Status != action.Unknown {
		t.Errorf("the retry is %+v", again)
	}
	d.want(d.send("send", draft.ID), action.Blocked, action.AlreadySent)
	d.wantMail(1)
}

func TestAnAmendedLetterIsCheckedAndApprovedAnew(t *testing.T) {
	d := newDesk(t, "smtp")
	old := d.send("send", d.draft().ID)
	amend := func(change gate.Amendment) *gate.View {
		return d.Must(d.Gate.Amend(t.Context(), d.As(d.clerk), d.Seen(d.clerk, old.ID), change))
	}
	d.want(amend(gate.Amendment{To: new("a@home.example b@home.example")}), action.Invalid, action.InvalidDraft)
	next := d.want(amend(gate.Amendment{Body: new("From 8h to 12h.")}), action.AwaitingApproval, "")
	d.wantIn(strings.Join(next.Warnings, ""), "8h")
	d.want(d.Approve(d.clerk, old.ID), action.Superseded, action.Corrected)
	d.wantMail(0)
	d.Approve(d.clerk, next.ID)
	d.wantIn(string(d.inbox.Messages()[0].Data), "From 8h to 12h.")
}

// approvedByHand returns a desk with a letter that staff are to send.
func approvedByHand(t *testing.T) (*desk, gate.Answer) {
	d := newDesk(t, "manual")
	waiting := d.send("send", d.draft().ID)
	seen := d.Seen(d.clerk, waiting.ID)
	if _, _, err := d.Gate.Take(t.Context(), d.As(d.clerk), seen); !errors.Is(err, gate.ErrMovedOn) {
		t.Fatalf("taken before its approval: %v", err)
	}
	d.want(d.Approve(d.clerk, waiting.ID), action.Approved, action.ToSend)
	return d, seen
}

func (d *desk) take(seen gate.Answer) (*gate.View, string) {
	v, eml, err := d.Gate.Take(d.T.Context(), d.As(d.clerk), seen)
	testkit.Check(d.T, err)
	return v, string(eml)
}

func (d *desk) markSent(seen gate.Answer) *gate.View {
	return d.Must(d.Gate.MarkDone(d.T.Context(), d.As(d.clerk), seen))
}

func TestSendingByHand(t *testing.T) {
	d, seen := approvedByHand(t)
	d.Pass(20 * 24 * time.Hour)
	held, err := d.Gate.Inbox(t.Context(), d.As(d.clerk), gate.InboxFilter{Queue: action.Outbox})
	if testkit.Check(t, err); len(held.Items) != 1 || !held.Items[0].ExpiresAt.IsZero() {
		t.Fatalf("the inbox holds %+v", held.Items)
	}
	if _, _, err := d.Gate.Take(t.Context(), d.As(d.head), seen); !errors.Is(err, gate.ErrForbidden) {
		t.Errorf("another group took it: %v", err)
	}
	v, eml := d.take(seen)
	d.wantIn(eml+v.Review.TakenBy, "X-Unsent: 1", "From 9h to 12h.", "dGhlIG1hcA==", "Clerk")
	d.want(d.markSent(seen), action.Succeeded, action.DoneByHand)
	d.want(d.markSent(seen), action.Succeeded, action.DoneByHand)
	d.wantMail(0)
}

func TestSendingByHandIsCheckedAgain(t *testing.T) {
	for name, c := range map[string]struct {
		change       func(*desk)
		before, once action.Status // the text has been taken
	}{
		"sheet edited": {func(d *desk) { d.write("hours.md", "Closed.") }, action.Blocked, action.HandedOff},
		"now by SMTP":  {func(d *desk) { d.Load(strings.Replace(d.catalog, "delivery: manual", "delivery: smtp", 1)) }, action.Superseded, action.HandedOff},
		"stopped":      {func(d *desk) { testkit.Check(t, d.Gate.Suspend(t.Context(), d.As(d.head), store.Stop{})) }, action.Approved, action.Approved},
	} {
		t.Run(name, func(t *testing.T) {
			d, seen := approvedByHand(t)
			c.change(d)
			if v, eml := d.take(seen); v.Status != c.before || eml != "" {
				t.Errorf("taken as %s: %q", v.Status, eml)
			}
			d, seen = approvedByHand(t)
			d.take(seen)
			c.change(d)
			if v := d.markSent(seen); v.Status != c.once {
				t.Errorf("marked as %s", v.Status)
			}
			d.Pass(time.Minute)
			d.wantMail(0)
		})
	}
}

func TestATakenLetterIsNeverToldAsNotSent(t *testing.T) {
	d, seen := approvedByHand(t)
	d.take(seen)
	d.want(d.Must(d.Gate.Cancel(t.Context(), d.As(d.ines.UserToken), seen.Action)), action.HandedOff, action.TakenThenStale)
	d.want(d.send("send", d.Get(d.clerk, seen.Action).Letter.Draft), action.Blocked, action.AlreadySent)
	d.want(d.markSent(seen), action.Succeeded, action.DoneByHand)
}

func TestWhatWasReadBeforeLoggingInStillCounts(t *testing.T) {
	d := newDesk(t, "smtp")
	d.Load(strings.Replace(d.catalog, "owner: o,", "owner: o, public: true,", 1))
	d.ines = d.Open(gate.Opening{})
	draft := d.draft()
	d.read("passport.md")
	testkit.Check(t, d.Gate.NameUser(t.Context(), d.As(d.AppKey), d.ines.ID, gate.User{ID: "ines"}))
	d.want(d.Propose(d.ines, "draft", `{"body": "Bring a photo."}`), action.Invalid, action.InvalidDraft)
	d.want(d.Propose(d.ines, "draft", `{"body": "For what?", "asks": ["appointment"], "sources": [{"sheet": "hours.md"}]}`), action.Drafted, "")
	d.want(d.send("send", draft.ID), action.AwaitingApproval, "")
}

func TestDestinationsHoldTheRecipientOfALetter(t *testing.T) {
	d := newDesk(t, "smtp")
	with := func(destinations string) string {
		return strings.Replace(d.catalog, "    call: {backend: post}\n", "    call: {backend: post}\n    destinations: "+destinations+"\n", 1)
	}
	d.Load(with("{of: draft.to, domains: home.example}"))
	waiting := d.want(d.send("send", d.draft().ID), action.AwaitingApproval, "")
	elsewhere := gate.Amendment{To: new(`"ines@home.example" <ines@home.example.evil.example>`)}
	d.want(d.Must(d.Gate.Amend(t.Context(), d.As(d.clerk), d.Seen(d.clerk, waiting.ID), elsewhere)), action.Blocked, action.BadDestination)
	d.Load(with("{of: draft.to, domains: town.example}"))
	d.want(d.Approve(d.clerk, waiting.ID), action.Blocked, action.BadDestination)
	d.wantMail(0)

	for destinations, want := range map[string]string{
		"{of: draft.to, user: draft.to}":                "cannot use `draft` here",
		"{of: user.attrs.email, domains: home.example}": "do not cover the recipient",
	} {
		_, err := catalog.FromSources(catalog.Sources{Main: "aval.yaml", Files: map[string][]byte{"aval.yaml": []byte(with(destinations))}}, os.LookupEnv)
		d.wantIn(fmt.Sprint(err), want)
	}
}
