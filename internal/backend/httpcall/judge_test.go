package httpcall

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/aval-gateway/aval/grant"
	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/catalog"
)

// loadCall loads the call of a tool that has these extra keys.
func loadCall(t *testing.T, keys string) *catalog.Call {
	source := `
version: 1
backends: {b: {http: {url: "http://127.0.0.1"}}}
tools:
  look:
    purpose: Look.
    effect: read
    risk: low
    data: public
    owner: us
    input: {type: object, properties: {}}
    call: {backend: b, method: GET, path: /}
    returns: all
    rules: [{id: all, then: allow}]
    ` + keys
	c, err := catalog.FromSources(catalog.Sources{Main: "aval.yaml", Files: map[string][]byte{"aval.yaml": []byte(source)}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return c.Tools["look"].Call
}

func TestOnlyCertaintyIsFailure(t *testing.T) {
	const (
		listed  = `errors: [{status: 409, say: Taken.}, {status: 404, say: Gone.}, {when: 'result.error == "funds"', say: Too little.}]`
		proof   = `succeeded_when: result.ok`
		missing = `not_found_when: result == null || result.gone`
		refused = "failed backend_refused"
	)
	large := `"` + strings.Repeat("x", 999) + `"`
	for _, tc := range []struct {
		keys               string
		status             int
		body, grantRefusal string
		effect, read       string
	}{
		{"", 200, `{"n":9007199254740993,"p":19.10}`, "", `succeeded {"n":9007199254740993,"p":19.10}`, `succeeded {"n":9007199254740993,"p":19.10}`},
		{"", 204, "", "", "succeeded", "missing not_found"},
		{"", 200, "null", "", "succeeded", "missing not_found"},
		{"", 200, "<html>", "", "succeeded reply_unreadable", "failed reply_unreadable"},
		{"", 200, `{"a":1,"a":2}`, "", "succeeded reply_unreadable", "failed reply_unreadable"},
		{"", 200, "1" + strings.Repeat(" ", 999), "", "succeeded 1", "succeeded 1"},
		{"", 200, large, "", "succeeded reply_too_large", "failed reply_too_large"},
		{"", 307, "", "", "unknown redirected", "failed redirected"},
		{"", 400, `"internals"`, "", refused, refused},
		{"", 404, "<html>", "", refused, "missing not_found"},
		{"", 408, "", "", "unknown backend_error", "failed backend_error"},
		{"", 409, "", "", "unknown backend_error", "failed backend_error"},
		{"", 500, `"internals"`, "", "unknown backend_error", "failed backend_error"},

		{listed, 409, "", "", refused + ": Taken.", refused + ": Taken."},
		{listed, 404, "", "", refused + ": Gone.", "missing not_found"},
		{listed, 500, `{"error":"funds"}`, "", refused + ": Too little.", refused + ": Too little."},
		{listed, 500, `{}`, "", "unknown backend_error", "failed backend_error"},
		{listed, 200, `{"error":"funds"}`, "", "unknown not_proven", refused + ": Too little."},
		{listed, 200, `{}`, "", "succeeded {}", "succeeded {}"},
		{listed, 409, "", "reused", "unknown backend_error", "failed backend_error"},
		{listed, 404, "", "invalid", refused, refused},

		{proof, 200, `{"ok":true}`, "", `succeeded {"ok":true}`, `succeeded {"ok":true}`},
		{proof, 200, `{"ok":false}`, "", "unknown not_proven", "failed not_proven"},
		{proof, 200, `{}`, "", "unknown not_proven", "failed not_proven"},
		{"succeeded_when: result == null", 200, large, "", "unknown not_proven", "failed reply_too_large"},
		{"succeeded_when: status == 201", 201, large, "", "succeeded reply_too_large", "failed reply_too_large"},

		{missing, 200, `{"gone":true}`, "", `succeeded {"gone":true}`, "missing not_found"},
		{missing, 410, `{"gone":true}`, "", refused, "missing not_found"},
		{missing, 404, `{"gone":false}`, "", refused, refused},
		{missing, 200, `{}`, "", "succeeded {}", "failed not_proven"},
		{missing, 403, "<html>", "", refused, refused},
		{missing, 429, "", "", refused, refused},
		{missing, 503, "", "", "unknown backend_error", "failed backend_error"},
		{"not_found_when: status == 410", 200, "null", "", "succeeded", "succeeded"},
	} {
		t.Run("", func(t *testing.T) {
			t.Logf("%v", tc)
			c := connect(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path != "/" {
					t.Error("a redirect was followed")
					return
				}
				w.Header().Set("Location", "/elsewhere")
				w.Header().Set(grant.RefusedHeader, tc.grantRefusal)
				w.WriteHeader(tc.status)
				_, _ = io.WriteString(w, tc.body)
			}).URL, nil)
			for effect, want := range map[action.Effect]string{action.Execute: tc.effect, action.Read: tc.read} {
				call := newCall(t, effect, "POST", "/", "{}")
				call.Tool.Call = loadCall(t, tc.keys)
				expect(t, c, call, want)
			}
		})
	}
}
