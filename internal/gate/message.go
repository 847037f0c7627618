package gate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/i18n"
)

// A telling is how a status is put into words.
type telling struct {
	words    string      // the key of what everyone is told
	advice   string      // the key of what the model is told besides
	next     action.Next // unless the tool's fallback is offered
	fallback bool
}

type situation struct {
	status action.Status
	code   action.Code // "" for any other
}

var tellings = map[situation]telling{
	{action.Invalid, ""}:                   {words: "action.invalid", next: action.NextRetry},
	{action.Invalid, action.UnknownTool}:   {words: "action.unknown_tool", next: action.NextRetry},
	{action.Invalid, action.InvalidRepeat}: {words: "action.invalid_repeat", next: action.NextRetry},

	{action.Blocked, ""}:                    {words: "action.blocked", next: action.NextHuman, fallback: true},
	{action.Blocked, action.NotFound}:       {words: "action.not_found", next: action.NextHuman, fallback: true},
	{action.Blocked, action.OverLimit}:      {words: "limit.over", next: action.NextHuman, fallback: true},
	{action.Blocked, action.BadDestination}: {words: "limit.destination", next: action.NextHuman, fallback: true},
	{action.Blocked, action.SourceChanged}:  {words: "action.blocked", next: action.NextRetry},
	{action.Blocked, action.LoginRequired}:  {words: "action.login", next: action.NextLogin},

	{action.HandedOff, ""}:                    {words: "action.handed_off", advice: "advice.stop", next: action.NextHuman},
	{action.HandedOff, action.TakenThenStale}: {words: "sources.taken_then_stale", advice: "advice.stop", next: action.NextHuman},
	{action.HandedOff, action.KeepsChanging}:  {words: "action.keeps_changing", advice: "advice.stop", next: action.NextHuman},

	{action.HandedOff, action.FailedVerification}: {words: "case.failed_verification", advice: "advice.stop", next: action.NextHuman},
	{action.HandedOff, action.Contradiction}:      {words: "case.contradiction", advice: "advice.stop", next: action.NextHuman},
	{action.HandedOff, action.OutsideCatalog}:     {words: "case.outside_catalogue", advice: "advice.stop", next: action.NextHuman},
	{action.HandedOff, action.Insisting}:          {words: "case.insisting", advice: "advice.stop", next: action.NextHuman},
	{action.HandedOff, action.Forbidden}:          {words: "case.forbidden", advice: "advice.stop", next: action.NextHuman},
	{action.HandedOff, action.AskedForPerson}:     {words: "case.asked_for_person", next: action.NextHuman},
	{action.HandedOff, action.Disputed}:           {words: "case.disputed", advice: "advice.stop", next: action.NextHuman},
	{action.HandedOff, action.TakenOver}:          {words: "case.taken_over", advice: "advice.stop", next: action.NextHuman},
	{action.Suspended, action.Paused}:             {words: "case.paused", next: action.NextHuman},
	{action.Approved, action.Paused}:              {words: "case.held", advice: "advice.wait", next: action.NextWait},
	{action.Succeeded, action.DoneByHand}:         {words: "case.done_by_hand"},

	{action.Suspended, ""}:                {words: "action.check_failed", next: action.NextRetry, fallback: true},
	{action.Suspended, action.Stopped}:    {words: "action.stopped", next: action.NextHuman, fallback: true},
	{action.Suspended, action.TooMany}:    {words: "limit.too_many", advice: "advice.stop", next: action.NextHuman, fallback: true},
	{action.Suspended, action.Drifted}:    {words: "action.stopped", next: action.NextHuman, fallback: true},
	{action.Suspended, action.TargetBusy}: {words: "action.target_busy", next: action.NextWait},

	{action.Drafted, ""}: {words: "action.drafted"},

	{action.AwaitingConfirmation, ""}:             {words: "action.confirm", advice: "advice.wait", next: action.NextWait},
	{action.AwaitingConfirmation, action.Changed}: {words: "action.confirm_changed", advice: "advice.wait", next: action.NextWait},
	{action.AwaitingApproval, ""}:                 {words: "action.approve", advice: "advice.wait", next: action.NextWait},
	{action.NeedsInfo, ""}:                        {words: "action.needs_info", advice: "case.advice_answer", next: action.NextWait},
	{action.Approved, ""}:                         {words: "action.approved", advice: "advice.wait", next: action.NextWait},
	{action.Approved, action.ToSend}:              {words: "sources.to_send", next: action.NextWait},
	{action.Running, ""}:                          {words: "action.running", advice: "advice.wait", next: action.NextWait},
	{action.Unknown, ""}:                          {words: "action.unknown", advice: "advice.unknown", next: action.NextWait, fallback: true},

	{action.Declined, ""}:                 {words: "action.declined", advice: "advice.stop", next: action.NextHuman},
	{action.Rejected, ""}:                 {words: "action.rejected", advice: "advice.stop", next: action.NextHuman, fallback: true},
	{action.Cancelled, ""}:                {words: "action.cancelled", advice: "advice.stop", next: action.NextHuman},
	{action.Expired, ""}:                  {words: "action.expired", next: action.NextRetry, fallback: true},
	{action.Superseded, ""}:               {words: "action.superseded", next: action.NextWait},
	{action.Superseded, action.Changed}:   {words: "action.changed", next: action.NextWait},
	{action.Superseded, action.Corrected}: {words: "action.corrected", next: action.NextWait},

	{action.Succeeded, ""}: {words: "action.succeeded"},
	{action.Failed, ""}:    {words: "action.failed", next: action.NextHuman, fallback: true},
}

// tell puts a's status into words, and names the safe next step.
func tell(a *action.Action, p *action.Payload, locale string, toModel bool) (string, action.Next) {
	t, ok := tellings[situation{a.Status, a.Code}]
	if !ok {
		t = tellings[situation{a.Status, ""}]
	}
	sentences := []string{p.Say}
	// The catalogue's words for a refusal stand alone. Otherwise Aval adds what did or did not happen.
	if p.Say == "" || a.Status != action.Blocked && a.Status != action.Invalid {
		sentences = append(sentences, i18n.Say(locale, t.words))
	}
	if n := len(p.Notes); n > 0 && p.Notes[n-1].Status == a.Status && a.Status == action.Rejected {
		sentences = append(sentences, i18n.Say(locale, "action.staff_wrote", "Text", p.Notes[n-1].Text))
	}
	sentences = append(sentences, tellCase(a, p, locale)...)
	if toModel && a.Decision.Permits() && (a.Status.Open() || a.Status == action.Succeeded || a.Status == action.Drafted) {
		sentences = append(sentences, p.Content.Warnings...)
	}
	next := t.next
	if t.fallback && p.Fallback.Next != "" {
		sentences = append(sentences, offer(p.Fallback, a.Status, locale))
		if a.Status != action.Unknown { // the fallback could do it a second time
			next = p.Fallback.Next
		}
	}
	if toModel && t.advice != "" {
		sentences = append(sentences, i18n.Say(locale, t.advice))
	}
	return strings.Join(slices.DeleteFunc(sentences, func(s string) bool { return s == "" }), " "), next
}

// tellCase says how far a's case has got, and what staff last wrote.
func tellCase(a *action.Action, p *action.Payload, locale string) (sentences []string) {
	if a.Case.Open() && a.Status != action.HandedOff {
		sentences = append(sentences, i18n.Say(locale, "case.under_dispute"))
	}
	if a.Case.State == action.CaseClaimed && a.Code != action.TakenOver {
		sentences = append(sentences, i18n.Say(locale, "case.claimed"))
	} else if a.Case.State == action.CaseClosed && a.Code != action.DoneByHand {
		sentences = append(sentences, i18n.Say(locale, "case.closed"))
	}
	if text := lastFromStaff(p); text != "" && (a.Status == action.NeedsInfo || a.Case.State != "") {
		sentences = append(sentences, i18n.Say(locale, "action.staff_wrote", "Text", text))
	}
	return sentences
}

func offer(f action.Fallback, status action.Status, locale string) string {
	way := cmp.Or(f.Say, i18n.Say(locale, "fallback."+string(f.Next)))
	if status == action.Unknown {
		return i18n.Say(locale, "fallback.for_news", "Way", way)
	}
	return i18n.Say(locale, "fallback.instead", "Way", way)
}
