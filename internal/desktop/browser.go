package desktop

import (
	"errors"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/pkg/browser"
)

const (
	// launchPatience is how long a browser has to fail. One that was not running yet does not return.
	launchPatience = 2 * time.Second
	// leadLife is how long a browser has to read the file that leads to a link.
	leadLife = 2 * time.Minute
)

// An opener opens secret links in the person's browser. Every user of a machine can read a command line, so the
// browser is given a private file that leads to the link.
type opener struct {
	dir string // holds those files; "" to give the browser the link itself
}

func newOpener(plainLinks bool) (o opener, err error) {
	browser.Stdout, browser.Stderr = nil, nil // a browser may print what it opens
	if !plainLinks {
		o.dir, err = os.MkdirTemp("", "aval-")
	}
	return o, err
}

func (o opener) close() { _ = os.RemoveAll(o.dir) }

// open returns an error that does not hold the link.
func (o opener) open(link string) error {
	if o.dir == "" {
		return launch(link)
	}
	lead, err := os.CreateTemp(o.dir, "*.html")
	if err != nil {
		return err
	}
	remove := func() { _ = os.Remove(lead.Name()) }
	_, err = lead.WriteString(`<!doctype html><title>Aval</title><meta http-equiv="refresh" content="0;url=` + html.EscapeString(link) + `">`)
	if err = errors.Join(err, lead.Close()); err == nil {
		err = launch(lead.Name())
	}
	if err != nil {
		remove()
		return err
	}
	time.AfterFunc(leadLife, remove)
	return nil
}

// launch shows an address or a file.
func launch(target string) error {
	ended := make(chan error, 1)
	go func() { ended <- runBrowser(target) }()
	select {
	case err := <-ended:
		return err
	case <-time.After(launchPatience):
		return nil
	}
}

func runBrowser(target string) (err error) {
	chosen := os.Getenv("BROWSER")
	switch {
	case strings.TrimSpace(chosen) != "":
		for _, command := range filepath.SplitList(chosen) {
			words := browserCommand(command, target)
			if err = exec.Command(words[0], words[1:]...).Run(); err == nil {
				break
			}
		}
		return err
	case runtime.GOOS == "linux" && os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") == "":
		// A text browser would be started where nobody sees it, and would report success.
		return errors.New("none of BROWSER, DISPLAY and WAYLAND_DISPLAY is set")
	case filepath.IsAbs(target):
		return browser.OpenFile(target)
	}
	return browser.OpenURL(target)
}

// browserCommand reads one entry of $BROWSER: a program, or a program with arguments in which %s may stand.
func browserCommand(command, target string) []string {
	words := strings.Fields(command)
	if _, err := exec.LookPath(command); err == nil || len(words) == 0 {
		words = []string{command}
	}
	if !slices.ContainsFunc(words[1:], func(word string) bool { return strings.Contains(word, "%s") }) {
		return append(words, target)
	}
	for i := 1; i < len(words); i++ {
		words[i] = strings.ReplaceAll(words[i], "%s", target)
	}
	return words
}
