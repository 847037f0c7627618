// Package report tells what a catalogue permits, for people who do not read YAML. It reads the loaded catalogue, so it
// cannot drift from what is enforced.
package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/i18n"
)

// Plain is a catalogue in plain words, in one language. Its text is not escaped.
type Plain struct {
	Digest    string      `json:"digest"`
	Classes   []Class     `json:"classes"`
	Forbidden []Forbidden `json:"forbidden"`
	Handoffs  []string    `json:"handoffs"` // when a conversation is passed to staff
}

// A Class is the tools that have one effect. Those that only rules use are left out.
type Class struct {
	Effect action.Effect `json:"effect"`
	Title  string        `json:"title"`
	Tools  []Tool        `json:"tools"`
}

// A Tool is one thing that the agent can ask for.
type Tool struct {
	Name     string   `json:"name"`
	Purpose  string   `json:"purpose"`
	Owner    string   `json:"owner"`
	Risk     string   `json:"risk"`
	Data     string   `json:"data"`
	Audience string   `json:"audience"`
	Rules    []Rule   `json:"rules"`  // the strictest first
	Bounds   []string `json:"bounds"` // its limits and destinations, and what the model sees of its result
}

// A Rule is what happens, and when.
type Rule struct {
	ID        string          `json:"id"`
	Then      action.Decision `json:"then"`
	Outcome   string          `json:"outcome"`   // such as "Needs approval by reception, within 4 h"
	Condition string          `json:"condition"` // as it is written in CEL, or "" for always
	Why       string          `json:"why"`       // its reason, or else what it says
}

// A Forbidden is something that the agent must never do, and who deals with a request for it.
type Forbidden struct {
	What string `json:"what"`
	To   string `json:"to"`
}

// InPlainWords describes cat.
func InPlainWords(cat *catalog.Catalog, locale string) *Plain {
	p := &Plain{Digest: cat.Digest}
	for _, effect := range []action.Effect{action.Execute, action.Prepare, action.Read} {
		class := Class{Effect: effect, Title: i18n.Say(locale, "plain.effect."+string(effect))}
		for _, name := range cat.ToolNames {
			if t := cat.Tools[name]; t.Effect == effect && !t.Internal {
				class.Tools = append(class.Tools, describeTool(t, locale))
			}
		}
		if class.Tools != nil {
			p.Classes = append(p.Classes, class)
		}
	}
	for _, f := range cat.Forbidden {
		p.Forbidden = append(p.Forbidden, Forbidden{f.What.In(locale), f.To})
	}
	for _, kind := range []action.Code{action.FailedVerification, action.Contradiction, action.OutsideCatalog, action.Insisting} {
		if t, on := cat.Handoff.Thresholds[kind]; on {
			p.Handoffs = append(p.Handoffs, i18n.Say(locale, "plain.threshold",
				"What", i18n.Say(locale, "plain.kind."+string(kind)), "Count", t.Count, "Time", Span(locale, t.Within), "Who", staff(t.To, locale)))
		}
	}
	return p
}

func staff(group, locale string) string { return cmp.Or(group, i18n.Say(locale, "plain.any_staff")) }

func describeTool(t *catalog.Tool, locale string) Tool {
	described := Tool{
		Name: t.Name, Purpose: t.Purpose.In(locale), Owner: t.Owner, Audience: i18n.Say(locale, "plain.signed_in"),
		Risk: i18n.Say(locale, "plain.risk."+t.Risk), Data: i18n.Say(locale, "plain.data."+t.Data),
		Bounds: slices.Concat(limits(t, locale), destinations(t, locale), sight(t, locale)),
	}
	if t.Public {
		described.Audience = i18n.Say(locale, "plain.anyone")
	}
	for _, rule := range t.Rules {
		r := Rule{ID: rule.ID, Then: rule.Then, Outcome: outcome(rule, locale), Why: rule.Reason.In(locale)}
		if said := rule.Say.Outline(locale); r.Why == "" && said != "" {
			r.Why = i18n.Say(locale, "plain.says", "Text", said)
		}
		if rule.When != nil {
			r.Condition = strings.TrimSpace(rule.When.String())
		}
		described.Rules = append(described.Rules, r)
	}
	slices.SortStableFunc(described.Rules, func(a, b Rule) int {
		switch {
		case a.Then.Stricter(b.Then):
			return -1
		case b.Then.Stricter(a.Then):
			return 1
		}
		return 0
	})
	return described
}

func outcome(rule *catalog.Rule, locale string) string {
	var needs []string
	for _, n := range rule.Needs {
		if within := Span(locale, n.AnswerWithin); n.Group == "" {
			needs = append(needs, i18n.Say(locale, "plain.confirm", "Time", within))
		} else {
			needs = append(needs, i18n.Say(locale, "plain.approve", "Count", n.Quorum, "Who", n.Group, "Time", within))
		}
	}
	if needs == nil {
		return i18n.Say(locale, "plain.then."+string(rule.Then), "Who", staff(rule.To, locale))
	}
	return strings.Join(needs, " · ")
}

func limits(t *catalog.Tool, locale string) (sentences []string) {
	for _, limit := range t.Limits {
		key := "plain.limit_calls"
		if limit.Sum != nil {
			key = "plain.limit_sum"
		}
		digits, _ := limit.Max.FloatPrec()
		sentences = append(sentences, i18n.Say(locale, key,
			"Max", limit.Max.FloatString(digits), "Per", i18n.Say(locale, "plain.per."+limit.Per), "Time", Span(locale, limit.Within)))
	}
	return sentences
}

func destinations(t *catalog.Tool, locale string) (sentences []string) {
	for _, to := range t.Destinations {
		allowed := slices.Clone(to.Written)
		if to.User != nil {
			allowed = append(allowed, i18n.Say(locale, "plain.own_address"))
		}
		sentences = append(sentences, i18n.Say(locale, "plain.destinations", "List", strings.Join(allowed, ", ")))
	}
	return sentences
}

// sight says what the model sees of a result.
func sight(t *catalog.Tool, locale string) (sentences []string) {
	switch {
	case t.Returns == nil:
	case t.Returns.All:
		sentences = append(sentences, i18n.Say(locale, "plain.sees_all"))
	default:
		var fields []string
		for _, path := range t.Returns.Fields {
			fields = append(fields, strings.Join(path, "."))
		}
		sentences = append(sentences, i18n.Say(locale, "plain.sees", "List", strings.Join(fields, ", ")))
	}
	return sentences
}

// Groups returns the staff groups that cat names, sorted.
func Groups(cat *catalog.Catalog) []string {
	groups := []string{cat.Handoff.To}
	for _, t := range cat.Tools {
		for _, rule := range t.Rules {
			groups = append(groups, rule.To)
			for _, need := range rule.Needs {
				groups = append(groups, need.Group)
			}
		}
	}
	for _, f := range cat.Forbidden {
		groups = append(groups, f.To)
	}
	for _, t := range cat.Handoff.Thresholds {
		groups = append(groups, t.To)
	}
	slices.Sort(groups)
	return slices.DeleteFunc(slices.Compact(groups), func(group string) bool { return group == "" })
}
