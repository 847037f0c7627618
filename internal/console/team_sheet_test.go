package console

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/golden"
	"github.com/aval-gateway/aval/internal/testkit"
)

func TestTheTeamsSheetShowsSavedAndFreshTrials(t *testing.T) {
	s, dir := newShop(t), t.TempDir()
	testkit.Check(t, os.CopyFS(dir, os.DirFS("../golden/testdata/shop")))
	cat, err := catalog.Load(dir, func(string) (string, bool) { return s.url, true })
	testkit.Check(t, err)
	testkit.Check(t, s.Gate.Load(t.Context(), cat))
	ana, rui := s.hire("Ana", boss), s.hire("Rui", desk)
	rui.send(teamSheetPath, nil).want(t, http.StatusOK, "no attestation of compliance", "No result of the drill")

	reports, err := golden.Try(t.Context(), dir)
	testkit.Check(t, err)
	reports[1].Behaviour = "another"
	saved, err := reports[1].JSON()
	testkit.Check(t, err)
	testkit.Check(t, os.Mkdir(filepath.Join(dir, "reports"), 0o700))
	testkit.Check(t, os.WriteFile(filepath.Join(dir, "reports", "drill.json"), saved, 0o600))
	testkit.Check(t, os.WriteFile(filepath.Join(dir, "reports", "cut.json"), saved[:50], 0o600))
	rui.send(teamSheetPath, nil).want(t, http.StatusOK, "Older catalogue", "could not be read", "No result of a golden set")

	rui.send(teamSheetPath, url.Values{}).want(t, http.StatusForbidden)
	ana.send(teamSheetPath, url.Values{}).want(t, http.StatusSeeOther)
	rui.send(teamSheetPath+".md", nil).want(t, http.StatusOK, "**Passed** · Drill", "a large refund needs finance")
	rui.send(teamSheetPath+".html", nil, "Accept-Language", "pt").want(t, http.StatusOK, `<html lang="pt">`, "duplo clique")
	person{shop: s}.send(teamSheetPath+".md", nil).want(t, http.StatusSeeOther)

	testkit.Check(t, os.Remove(filepath.Join(dir, "golden.yaml")))
	ana.send(teamSheetPath, url.Values{}).want(t, http.StatusConflict, "no golden set")
}
