package httpcall

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/expr"
)

func TestResolve(t *testing.T) {
	type exprs = map[string]*expr.Expr
	get, post := catalog.Call{Method: "GET", Path: "/b/{id}"}, catalog.Call{Method: "POST", Path: "/b/{id}/x"}
	overridden := catalog.Call{
		Method: "PUT", Path: "/b", Body: compile(`{"who": user.id, "n": args.n}`),
		Query:   exprs{"q": compile("args.n"), "none": compile("null")},
		Headers: exprs{"x-note": compile(`"note " + args.note`), "x-none": compile("null")},
	}
	for _, tc := range []struct {
		call       catalog.Call
		args, want string
	}{
		{get, `{"id":"B1"}`, "/b/B1 map[] "},
		{get, `{"id":9007199254740993,"z":19.10,"a":[2,"x y",true],"n":null}`, "/b/9007199254740993?a=2&a=x%20y&a=true&z=19.10 map[] "},
		{get, `{"id":"a/b?c#d:e;{id}","q":"1&admin=1+"}`, "/b/a%2Fb%3Fc%23d%3Ae%3B%7Bid%7D?q=1%26admin%3D1%2B map[] "},
		{get, `{"id":"%2e%2e"}`, "/b/%252e%252e map[] "},
		{catalog.Call{Method: "DELETE", Path: "/créneaux/{id}/{id}"}, `{"id":"a/b"}`, "/cr%C3%A9neaux/a%2Fb/a%2Fb map[] "},
		{post, `{"id":"B1"}`, "/b/B1/x map[] {}"},
		{post, `{"price":19.10,"id":"B1","big":9007199254740993}`, `/b/B1/x map[] {"big":9007199254740993,"price":19.10}`},
		{overridden, `{"n":19.10,"note":"é"}`, `/b?q=19.10 map[X-Note:note é] {"n":19.10,"who":"ines"}`},
		{catalog.Call{Method: "POST", Path: "/b", Body: compile("null")}, `{"n":1}`, "/b map[] "},

		{get, `{}`, "bad id"},
		{get, `{"id":""}`, "bad id"},
		{get, `{"id":"."}`, "bad id"},
		{get, `{"id":".."}`, "bad id"},
		{get, `{"id":"/"}`, "bad id"},
		{get, `{"id":"a/../../admin"}`, "bad id"},
		{get, `{"id":"..\\admin"}`, "bad id"},
		{get, `{"id":["a"]}`, "bad id"},
		{get, `{"id":"a","q":{"b":1}}`, "bad q"},
		{get, `{"id":"a","q":[null]}`, "bad q"},
		{catalog.Call{Method: "DELETE", Path: "/b"}, `{"ids":[]}`, "bad ids"},
		{overridden, `{"n":1,"note":"a\r\nX-Admin: 1"}`, "bad note"},
		{overridden, `{"n":1,"note":"a "}`, "bad note"},
		{overridden, `{"n":{},"note":"a"}`, "bad n"},
	} {
		r, err := connect(t, "http://127.0.0.1", nil).Resolve(&catalog.Tool{Effect: action.Execute, Call: &tc.call}, newScope(t, tc.args))
		got := fmt.Sprintf("%s %v %s", r.Path, r.Headers, r.Body)
		if bad, ok := errors.AsType[*backend.ArgumentError](err); ok {
			got = "bad " + bad.Name
		}
		if got != tc.want {
			t.Errorf("%s with %s: got %q (%v), want %q", tc.call.Path, tc.args, got, err, tc.want)
		}
	}
}

func TestArgumentsNeverChangeTheShapeOfAnAddress(t *testing.T) {
	c := connect(t, "http://127.0.0.1/api/", nil)
	tool := &catalog.Tool{Effect: action.Read, Call: &catalog.Call{Method: "GET", Path: "/é b/{id}/x"}}
	text := rapid.OneOf(rapid.String(), rapid.StringMatching(`[./\\%2eF?#&=+; {}]{1,8}`))
	rapid.Check(t, func(t *rapid.T) {
		id, q := text.Draw(t, "id"), text.Draw(t, "q")
		r, err := c.Resolve(tool, &expr.Scope{Args: map[string]any{"id": id, "q": q}})
		if err != nil {
			t.Skip("refused")
		}
		u, err := c.address(r.Path)
		if err != nil {
			t.Fatal(err)
		}
		segments := strings.Split(u.EscapedPath(), "/")
		if got, _ := url.PathUnescape(segments[3]); len(segments) != 5 || got != id || len(u.Query()) != 1 || u.Query().Get("q") != q {
			t.Fatalf("sent %s", u)
		}
	})
}
