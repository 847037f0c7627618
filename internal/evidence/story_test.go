package evidence_test

import (
	"strings"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/evidence"
	"github.com/aval-gateway/aval/internal/store"
	"github.com/aval-gateway/aval/internal/testkit"
)

func TestExplainTellsTheStagesApart(t *testing.T) {
	d := newDesk(t)
	ana, lea := d.Conversation("ana"), d.Approver("Lea", "leads")
	type want struct {
		stage     evidence.Stage
		confirmed bool
		words     string // each part between bars
	}
	stories := map[string]want{
		d.close(ana, "t1"):           {evidence.Executed, true, "It was executed|The rule ask: allow once the user confirms|Yes. Confirmed by the user: Monday"},
		d.propose(ana, "t2"):         {evidence.Proposed, false, "only proposed|expired|Nobody confirmed it"},
		d.propose(ana, "locked"):     {evidence.Proposed, false, "only proposed|None. The rules locked, ask matched|block"},
		d.propose(ana, "free"):       {evidence.Executed, false, "The rule free: allow|No: the rules asked for no confirmation"},
		d.close(ana, "lost"):         {evidence.Uncertain, true, "may or may not"},
		d.close(ana, "large1"):       {evidence.Proposed, true, "only proposed|waiting for staff|It has not been sent"},
		d.Propose(ana, "x", "{}").ID: {evidence.Proposed, false, "no such tool|No rule allowed it"},

		d.Approve(lea, d.close(ana, "large2")).ID:                   {evidence.Executed, true, "ask, large|Yes.|Approved by Lea (leads)"},
		d.Propose(ana, "show", `{"id": "t1"}`).ID:                   {evidence.Executed, false, "a read|The rule own|needs no confirmation"},
		d.Propose(d.Conversation("ben"), "show", `{"id": "t1"}`).ID: {evidence.Proposed, false, "no result was released|No rule allowed it"},
	}
	held := d.propose(ana, "t3")
	testkit.Check(t, d.Gate.Suspend(t.Context(), operator, store.Stop{}))
	stories[d.Confirm(ana, held).ID] = want{evidence.Authorised, true, "authorised, but not executed|the consent ran out|It has not been sent"}
	d.Pass(time.Hour)

	for id, want := range stories {
		s := must(d.log.Explain(t.Context(), operator, id, "en"))
		told := s.Outcome + " " + s.Permission + " " + s.Consent
		for words := range strings.SplitSeq(want.words, "|") {
			if !strings.Contains(told, words) || s.Stage != want.stage || s.Confirmed != want.confirmed {
				t.Errorf("%s, confirmed: %v: %s\nwant %+v", s.Stage, s.Confirmed, told, want)
			}
		}
		for _, locale := range []string{"fr", "pt-BR"} {
			other := must(d.log.Explain(t.Context(), operator, id, locale))
			for i, step := range other.Steps {
				if step.Text == s.Steps[i].Text || other.Outcome == s.Outcome || strings.Contains(step.Text+other.Permission, "audit.") {
					t.Errorf("in %s: %s %s %s", locale, other.Outcome, other.Permission, step.Text)
				}
			}
		}
	}
}

func TestAStoryThatLostItsStartDoesNotDenyConsent(t *testing.T) {
	d := newDesk(t)
	id := d.Approve(d.Approver("Lea", "leads"), d.close(d.Conversation("ana"), "large")).ID
	s := evidence.Tell(d.Events(id)[2:], "en")
	if !s.Partial || !strings.Contains(s.Consent, "cannot tell") || strings.Contains(s.Consent, "not asked") {
		t.Errorf("%+v", s)
	}
}
