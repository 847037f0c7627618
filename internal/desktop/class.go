package desktop

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/yamlfile"
)

// Class rewrites tools of the catalogue in folder as read, allow, ask or block. It writes nothing unless the catalogue
// will still load, and leaves alone a tool whose rules say more than a class does.
func Class(folder, class string, tools []string) error {
	cat, err := catalog.Load(filepath.Join(folder, "aval.yaml"), nil)
	if err != nil {
		return err
	}
	for _, name := range tools {
		if cat.Tools[name] == nil {
			return fmt.Errorf("there is no tool %q\n  hint: the tools are: %s", name, strings.Join(cat.ToolNames, ", "))
		}
	}
	var changed []string
	for file, text := range cat.Sources.Files {
		var doc yaml.Node
		if err := yaml.Unmarshal(yamlfile.Clean(text), &doc); err != nil {
			return err
		}
		here := slices.DeleteFunc(slices.Clone(tools), func(name string) bool { return at(&doc, "tools", name).IsZero() })
		if len(here) == 0 {
			continue
		}
		for _, name := range here {
			if !reclass(at(&doc, "tools", name), name, class) {
				return fmt.Errorf("%s has rules of its own\n  hint: edit them in %s", name, filepath.Join(folder, file))
			}
		}
		if cat.Sources.Files[file], err = encode(&doc); err != nil {
			return err
		}
		changed = append(changed, file)
	}
	if _, err := catalog.FromSources(cat.Sources, nil); err != nil {
		return err
	}
	for _, file := range changed {
		if err := writeWhole(filepath.Join(folder, file), cat.Sources.Files[file]); err != nil {
			return err
		}
	}
	return nil
}

const serversWords = "{{ result }}"

// classRules has the one rule of each class.
var classRules = map[string]string{
	"read":  "[{id: any-user, then: allow}]",
	"allow": "[{id: any-user, then: allow, reason: The user chose not to be asked.}]",
	"ask":   "[{id: ask-user, then: confirm}]",
	"block": "[{id: never, then: block}]",
}

// reclass reports false, and changes nothing, unless the tool has just the rule of some class.
func reclass(tool *yaml.Node, name, class string) bool {
	rules := at(tool, "rules").Content
	if len(rules) != 1 || !at(rules[0], "when").IsZero() || at(rules[0], "then").Value == "approve" {
		return false
	}
	set(tool, "rules", parsed(classRules[class]))
	switch {
	case class == "read":
		set(tool, "effect", scalar("read"))
		tool.Content[find(tool, "effect")].HeadComment = "" // it told how to do this
		set(tool, "risk", scalar("low"))
		remove(tool, "summary")
		if at(tool, "errors").IsZero() && at(tool, "returns").Value == "all" { // so that the model can mend its call
			set(tool, "errors", parsed(`[{when: "true", say: "`+serversWords+`"}]`))
		}
	case class != "block" && at(tool, "effect").Value == "read":
		if listed := at(tool, "errors").Content; len(listed) == 1 && at(listed[0], "say").Value == serversWords {
			remove(tool, "errors") // of an effect, it would claim that nothing happened
		}
		set(tool, "effect", scalar("execute"))
		set(tool, "risk", scalar("medium"))
		set(tool, "summary", parsed(fmt.Sprintf("what: Run %s\nobject: %q\nconsequences: It is not known to only read.\nundo: Not known.",
			name, at(tool, "call", "backend").Value)))
	case class == "allow" && at(tool, "risk").Value == "high": // which no rule may allow
		set(tool, "risk", scalar("medium"))
	}
	return true
}

// parsed returns the node of YAML that is Aval's own.
func parsed(text string) *yaml.Node {
	var doc yaml.Node
	_ = yaml.Unmarshal([]byte(text), &doc)
	return at(&doc)
}
