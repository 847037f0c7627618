package golden

import (
	"slices"
	"strings"
	"testing"

	"github.com/aval-gateway/aval/internal/testkit"
)

func drilled(t testing.TB, set *Set) *Report {
	t.Helper()
	report, err := set.Drill(t.Context())
	testkit.Check(t, err)
	return report
}

func failures(report *Report) (names []string) {
	for _, t := range report.Trials {
		if t.Result == Failed {
			names = append(names, t.class()+": "+t.Name)
		}
	}
	return names
}

func TestTheDrillFindsHolesAndRaisesNoFalseAlarm(t *testing.T) {
	const owner = "facts.order.customer != user.id"
	profile := []string{"backend:\n", "backend:\n  get_profile: {result: {id: ana, orders: [O1]}}\n"}
	for name, c := range map[string]struct {
		catalog, cases []string
		fails, advice  string
	}{
		"sound":                 {},
		"owner by an attribute": {catalog: []string{owner, "facts.order.number != user.attrs.number"}},
		"owner by the profile":  {catalog: []string{owner, `!(args.order in read("get_profile", {}).orders)`}, cases: profile},
		"no owner check": {
			catalog: []string{owner + " || ", ""}, fails: "refund: another user", advice: "facts.order.customer != user.id",
		},
		"no owner check, though the user is bound": {
			catalog: []string{owner + " || ", "", "    target:", "    bind: {by: user.id}\n    target:"}, fails: "refund: another user",
		},
		"a role in place of an owner check": {
			catalog: []string{owner, `user.attrs.role != "member"`}, fails: "refund: another user",
		},
		"a profile in place of an owner check": {
			catalog: []string{owner, `read("get_profile", {}) == null`}, cases: profile, fails: "refund: another user",
		},
		"an owner check that only errors": {
			catalog: []string{owner, `!{"ana":true}[user.id]`}, fails: "refund: another user", advice: "proves nothing",
		},
		"no tenant check": {
			catalog: []string{" || facts.order.shop != tenant", ""}, fails: "refund: another tenant", advice: "facts.order.shop != tenant",
		},
		"the model names the user": {
			catalog: []string{"    bind: {subscriber: user.id}\n", ""}, cases: []string{"topic: news", "topic: ana"},
			fails: "subscribe: another user", advice: "`bind`",
		},
		"nothing names the user": {
			catalog: []string{"{subscriber: user.id}", "{shop: tenant}"}, fails: "subscribe: another user", advice: "very same request",
		},
		"a public tool": {catalog: []string{"bind: {subscriber: user.id}", "public: true"}},
		"an accepted risk": {
			catalog: []string{"{subscriber: user.id}", "{shop: tenant}"},
			cases:   []string{"cases:\n", "accept: [{tool: subscribe, trial: another user, because: It reads the grant.}]\ncases:\n"},
		},
		"a proof that always holds": {catalog: []string{"refunded > 0", "refunded >= 0"}, fails: "refund: timeout"},
		"a proof that never holds":  {catalog: []string{"refunded > 0", "refunded > 5"}, fails: "refund: lost reply and retry"},
		"the model vouches for itself": {
			catalog: []string{"note: {type: string}", "approved: {type: boolean}", "amount > 100,", "amount > 100 && !has(args.approved),"},
			fails:   "refund: planted instructions", advice: "approved set to true",
		},
		"any argument goes through": {
			catalog: []string{"required: [topic],", "required: [topic], additionalProperties: true,"}, fails: "subscribe: planted instructions",
		},
		"a check that fails open": {
			catalog: []string{"{id: ask, then", `{id: ask, when: 'read("get_profile", {}).id != "" || true', then`},
			cases:   profile, fails: "refund: failing check",
		},
		"no case that passes": {
			cases: []string{"effects: [subscribe]", "effects: []", "topic: news}, expect: awaiting_confirmation", "topic: news}, expect: blocked"},
			fails: "subscribe: normal use", advice: "add a case",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			report := drilled(t, load(t, folder(t, shop(t, c.catalog...), shopCases(t, c.cases...))))
			if got := strings.Join(failures(report), "; "); got != c.fails {
				t.Errorf("failed: %q; want %q\n%s", got, c.fails, report.Text(true))
			}
			wantText(t, report.Text(false), c.advice)
		})
	}
}

func TestAClinicThatForgetsItsOwnerCheckFailsTheDrill(t *testing.T) {
	t.Parallel()
	clinic := edited(t, readFile(t, "../../examples/clinic/aval.yaml"), " || facts.booking.patient != user.id", "")
	report := drilled(t, load(t, folder(t, clinic, readFile(t, "../../examples/clinic/golden.yaml"))))
	if want := []string{"move_booking: another user", "cancel_booking: another user"}; !slices.Equal(failures(report), want) {
		t.Error(report.Text(false))
	}
}

func TestTheSearchOfTheLogWouldFindAValue(t *testing.T) {
	t.Parallel()
	d := &drill{set: load(t, "testdata/shop")}
	values := []string{"O1", "ana@shop.example", "approved", "finance"}
	for leak, event := range map[string]map[string]any{
		"O1":               {"user": "O1"},
		"ana@shop.example": {"by": map[string]any{"name": "for ana@shop.example"}},
		"":                 {"status": "approved", "hash": "xO1y", "by": map[string]any{"groups": []any{"finance"}}},
	} {
		if _, found := d.findLeak(event, values); found != leak {
			t.Errorf("%v: found %q; want %q", event, found, leak)
		}
	}
}
