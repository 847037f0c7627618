package browsertest

import (
	"os"
	"path/filepath"

	"github.com/chromedp/chromedp"

	"github.com/aval-gateway/aval/internal/testkit"
)

const runAxe = `axe.run({runOnly: ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"], resultTypes: ["violations"], preload: false})
	.then(found => found.violations.flatMap(v => v.nodes.map(n => v.id + " at " + n.target + ": " + n.failureSummary)))`

// Violations returns what axe-core finds against WCAG 2.2 AA on the page as it is, and whether it scrolls sideways.
func (p *Page) Violations() []string {
	p.t.Helper()
	if !Eval[bool](p, `"axe" in window`) {
		axe, err := os.ReadFile(filepath.Join(testkit.NodeModule(p.t, "axe-core"), "axe.min.js"))
		testkit.Check(p.t, err)
		Eval[bool](p, "// loading axe-core\n"+string(axe)+"\n;true")
	}
	found := Eval[[]string](p, runAxe)
	if Eval[bool](p, `document.documentElement.scrollWidth > innerWidth`) {
		found = append(found, "the page scrolls sideways")
	}
	return found
}

// Audit fails on any violation, in the dark at 360 pixels wide, and in the light on a desktop, where it leaves the page.
// If AVAL_SCREENSHOTS names a directory, pictures of both go there, under name.
func (p *Page) Audit(name string) {
	p.t.Helper()
	for _, view := range []struct {
		scheme        string
		width, height int64
	}{{"dark", 360, 740}, {"light", 1200, 900}} {
		p.Scheme(view.scheme)
		p.Resize(view.width, view.height)
		for _, violation := range p.Violations() {
			p.t.Errorf("%s, %s, %d px: %s", name, view.scheme, view.width, violation)
		}
		p.Screenshot(name + "-" + view.scheme)
	}
}

// Screenshot saves a picture of the whole page as name.png, if AVAL_SCREENSHOTS names a directory.
func (p *Page) Screenshot(name string) {
	p.t.Helper()
	if dir := os.Getenv("AVAL_SCREENSHOTS"); dir != "" {
		testkit.Check(p.t, os.MkdirAll(dir, 0o755))
		testkit.Check(p.t, os.WriteFile(filepath.Join(dir, name+".png"), Run(p, "taking a picture", chromedp.FullScreenshot(100)), 0o644))
	}
}
