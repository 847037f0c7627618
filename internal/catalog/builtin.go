package catalog

import (
	"cmp"
	"embed"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/mail"
	"github.com/aval-gateway/aval/internal/yamlfile"
)

// A SheetsBackend is a folder of sheets that staff validate.
type SheetsBackend struct {
	Folder      string
	ValidatedBy string        // a staff group
	ReviewEvery time.Duration // for a sheet that names no review date
	Timezone    string        // in which a review date ends
}

// A MailBackend sends drafts.
type MailBackend struct {
	From, ReplyTo mail.Address
	SMTP          *mail.Server // nil if staff send by hand
}

// A BuiltIn is a call that Aval answers itself, and whose arguments it defines.
type BuiltIn string

// The built-in calls.
const (
	SearchSheets BuiltIn = "search"
	ReadSheet    BuiltIn = "read"
	WriteDraft   BuiltIn = "draft"
	SendDraft    BuiltIn = "send"
)

var builtInEffects = map[BuiltIn]action.Effect{
	SearchSheets: action.Read, ReadSheet: action.Read, WriteDraft: action.Prepare, SendDraft: action.Execute,
}

//go:embed builtin/*.yaml
var builtInInputs embed.FS

// Does reports whether t makes one of these built-in calls.
func (t *Tool) Does(calls ...BuiltIn) bool {
	return t.Call != nil && slices.Contains(calls, t.Call.BuiltIn)
}

// Manual reports whether staff, not Aval, carry out t's effect.
func (t *Tool) Manual() bool { return t.Does(SendDraft) && t.Call.Backend.Mail.SMTP == nil }

// SourceNames returns the names of the backends that are folders of sheets, sorted.
func (c *Catalog) SourceNames() []string {
	return slices.DeleteFunc(sortedKeys(c.Backends), func(name string) bool { return c.Backends[name].Sheets == nil })
}

func readSheetsBackend(b *Backend, n *yamlfile.Node) {
	f := n.Fields("folder", "validated_by", "review_every")
	b.Sheets = &SheetsBackend{
		Folder:      f.Need("folder", "name the folder of sheets, from the catalogue's own").Text(),
		ValidatedBy: f.Need("validated_by", "name the staff group that validates sheets").Text(),
		ReviewEvery: cmp.Or(f.Get("review_every").Duration(), 365*day),
	}
}

// placeSheets finds a folder of sheets from the main file's.
func (l *loader) placeSheets(s *SheetsBackend, at *yamlfile.Node) {
	s.Timezone = l.Timezone
	home, onDisk := l.from.(folder)
	if !onDisk || s.Folder == "" {
		return
	}
	if !filepath.IsAbs(s.Folder) {
		s.Folder = home.display(s.Folder)
	}
	if info, err := os.Stat(s.Folder); err != nil || !info.IsDir() {
		at.Key().Errorf("its `folder` is not there").Hintf("create it; a relative path starts at the main file's folder")
	}
}

func readMailBackend(b *Backend, n *yamlfile.Node) {
	f := n.Fields(append([]string{"delivery"}, mail.ServerKeys...)...)
	if f.Get("host") != nil {
		f.Need("delivery", "write `delivery: smtp` to use the server, or `delivery: manual` to send by hand")
	}
	if f.Get("delivery").OneOf("manual", "smtp") != "smtp" {
		b.Mail = &MailBackend{
			From:    mail.ReadAddress(f.Need("from", "write the sender, such as Reception <desk@example.org>")),
			ReplyTo: mail.ReadAddress(f.Get("reply_to")),
		}
		return
	}
	server := mail.ReadServer(f)
	b.Timeout = 30 * time.Second
	b.readCommon(f)
	b.Mail = &MailBackend{From: server.From, ReplyTo: server.ReplyTo, SMTP: server}
}

// builtInOf looks ahead to the call, since that settles which keys the tool takes.
func (d *draft) builtInOf() (do BuiltIn, ok bool) {
	call := d.fields.Get("call")
	var b *Backend
	call.At("backend").Scalars(func(_ *yamlfile.Node, name string) { b = d.Backends[name] })
	switch {
	case b == nil:
		return "", false
	case b.Mail != nil:
		return SendDraft, true
	case b.Sheets != nil:
		call.At("do").Scalars(func(_ *yamlfile.Node, text string) { do = BuiltIn(text) })
		return do, true
	}
	return "", false
}

// refuseIdleKeys reports the keys that mean nothing on this tool, and gives a built-in one those that Aval defines.
func (d *draft) refuseIdleKeys() {
	f, effect := d.fields, d.tool.Effect
	idle := keysRefusedOn[effect]
	do, builtIn := d.builtInOf()
	if builtIn {
		idle = slices.DeleteFunc(slices.Clone(idle), func(key string) bool { return key == "call" })
	}
	f.Refuse("means nothing on a "+string(effect)+" tool", idle...)
	if !builtIn {
		return
	}
	f.Refuse("is for Aval to define on a built-in tool", slices.Concat(replyKeys, []string{"input", "idempotent"})...)
	input, err := builtInInputs.ReadFile("builtin/" + string(do) + ".yaml")
	if err != nil { // the call's own mistake will be reported
		input = []byte("{type: object, additionalProperties: true}")
	}
	f.Default("input", d.report.Parse("(built-in)", input))
	if effect == action.Read {
		f.Default("returns", d.report.Parse("(built-in)", []byte("all")))
	}
}

func (d *draft) readSheetsCall(f yamlfile.Fields) {
	d.setBuiltIn(BuiltIn(choose(f, "do", string(SearchSheets), string(ReadSheet), string(WriteDraft))))
	if d.tool.Does(WriteDraft) {
		f.Refuse("means nothing on a draft, which cites validated sheets only", "unvalidated")
	}
	d.tool.Call.Unvalidated = f.Get("unvalidated").Bool()
	d.tool.Remembered = d.tool.Remembered || d.tool.Does(ReadSheet) // a draft can cite only what was read
}

func (d *draft) readMailCall(yamlfile.Fields) { d.setBuiltIn(SendDraft) }

func (d *draft) setBuiltIn(do BuiltIn) {
	d.tool.Call.BuiltIn = do
	if want := builtInEffects[do]; do != "" && d.tool.Effect != "" && d.tool.Effect != want {
		d.fields.Get("effect").Errorf("a tool that does `%s` must have `effect: %s`", do, want)
	}
}

// checkDraftUse refuses the variable draft where there is none.
func checkDraftUse(s snippet, tools []*draft) {
	hasDraft := func(d *draft) bool { return d.tool.Does(WriteDraft, SendDraft) }
	if s.uses.Draft && (s.at.settled || !slices.ContainsFunc(tools, hasDraft)) {
		s.errorAt(0, "draft", "%s cannot use `draft` here", s.at.name).
			Hintf("it is seen by the rules, facts, summary and `reconcile` of a tool that writes or sends a draft")
	}
}
