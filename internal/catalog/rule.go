package catalog

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/expr"
	"github.com/aval-gateway/aval/internal/yamlfile"
)

// A Rule is a decision, and when it applies.
type Rule struct {
	ID          string
	When        *expr.Expr // nil for always
	Then        action.Decision
	Own         bool // written in the tool, not at the top level
	NeedsResult bool // it uses the backend's reply: in When, in Say or through a fact
	Say         Words
	Reason      Text
	To          string        // the queue of a handoff
	CountsAs    action.Code   // the threshold that a block counts towards, if any
	Needs       []action.Need // of confirm and approve, with Asked left empty
}

var (
	ruleKeys = []string{"id", "when", "then", "reason"}
	// decisionKeys are the keys of a rule that only some decisions take.
	decisionKeys = []string{"say", "to", "by", "quorum", "answer_within", "valid_for", "on_expiry", "counts_as"}
	keysTakenBy  = map[action.Decision][]string{
		action.Warn:    {"say"},
		action.Confirm: {"answer_within", "valid_for", "on_expiry"},
		action.Approve: {"by", "quorum", "answer_within", "valid_for", "on_expiry"},
		action.Handoff: {"say", "to"},
		action.Block:   {"say", "counts_as"},
	}
	ruleID = regexp.MustCompile(`^[\pL\pN_.:/-]+$`) // a bounded repeat of these classes compiles to megabytes
)

const maxQuorum = 20

// A ruleDraft is a rule as written, before it is added to a tool. Its Then is empty if that is broken.
type ruleDraft struct {
	reader
	rule   Rule
	fields yamlfile.Fields
}

// readRule reads a rule of a tool, or a top-level one. It learns from at which it is, and whether there is a result.
func (l *loader) readRule(n *yamlfile.Node, at place, moreKeys ...string) *ruleDraft {
	n.At("id").Scalars(func(_ *yamlfile.Node, id string) { n.About("rule", id) })
	f := n.Fields(slices.Concat(ruleKeys, decisionKeys, moreKeys)...)
	r := &ruleDraft{reader: reader{loader: l}, fields: f}
	rule := &r.rule
	rule.Own = !at.shared
	rule.ID = f.Need("id", "name the rule, so that the log can cite it").Text()
	if rule.ID != "" && (!ruleID.MatchString(rule.ID) || utf8.RuneCountInString(rule.ID) > 100) {
		f.Get("id").Errorf("%q cannot be a rule's id", rule.ID).Hintf("use up to 100 letters, digits and _ . : / -")
	}
	rule.Then = action.Decision(choose(f, "then", "allow", "warn", "confirm", "approve", "handoff", "block"))
	for _, key := range decisionKeys {
		if rule.Then != "" && !slices.Contains(keysTakenBy[rule.Then], key) {
			f.Refuse("means nothing with `then: "+string(rule.Then)+"`", key)
		}
	}
	at.name = "a rule"
	rule.When = r.condition(f.Get("when"), at)
	if rule.Then == action.Warn {
		at.name, at.hashed = "a warning", true
	} else if rule.Then == action.Block && at.result {
		at.name, at.result, at.concealed = "the `say` of a blocking rule", false, true
	}
	rule.Say = r.words(f.Get("say"), at)
	rule.Reason = l.text(f.Get("reason"))
	rule.To = f.Get("to").Text()
	rule.CountsAs = readCountsAs(f.Get("counts_as"))
	if rule.Then == action.Warn && f.Get("reason") == nil {
		f.Need("say", "write the warning")
	}
	if rule.Then == action.Confirm || rule.Then == action.Approve {
		rule.Needs = readNeeds(f, rule.Then)
	}
	return r
}

func readNeeds(f yamlfile.Fields, then action.Decision) []action.Need {
	need := action.Need{
		Quorum:          cmp.Or(f.Get("quorum").Int(1, maxQuorum), 1),
		AnswerWithin:    f.Get("answer_within").Duration(),
		ValidFor:        cmp.Or(f.Get("valid_for").Duration(), action.DefaultValidFor),
		HandoffOnExpiry: f.Get("on_expiry").OneOf("expire", "handoff") == "handoff",
	}
	if then == action.Confirm {
		need.AnswerWithin = cmp.Or(need.AnswerWithin, action.DefaultConfirmWithin)
		return []action.Need{need}
	}
	need.AnswerWithin = cmp.Or(need.AnswerWithin, action.DefaultApproveWithin)
	var needs []action.Need
	for _, group := range atLeastOne(f.Need("by", "name the staff group that approves"), "group") {
		if need.Group = group.Text(); strings.Contains(need.Group, ",") {
			group.Errorf("a group's name cannot hold a comma").Hintf("did you mean `[%s]`?", need.Group)
		}
		needs = action.AddNeed(needs, need)
	}
	return needs
}

// atLeastOne is OneOrMore for a list that would quietly turn a rule off if it were empty.
func atLeastOne(n *yamlfile.Node, what string) []*yamlfile.Node {
	items := n.OneOrMore()
	if n != nil && len(items) == 0 {
		n.Errorf("the list needs at least one %s", what)
	}
	return items
}
