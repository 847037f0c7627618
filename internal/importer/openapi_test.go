package importer_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/backend/httpcall"
	"github.com/aval-gateway/aval/internal/expr"
	"github.com/aval-gateway/aval/internal/importer"
	"github.com/aval-gateway/aval/internal/policy"
	"github.com/aval-gateway/aval/internal/testkit"
)

func shop(t *testing.T) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/shop.yaml")
	testkit.Check(t, err)
	return data
}

func importOpenAPI(t *testing.T, data []byte) *importer.Result {
	t.Helper()
	r, err := importer.OpenAPI(importer.Document{Data: data}, importer.Options{})
	testkit.Check(t, err)
	return r
}

func TestEachArgumentGoesWhereTheDocumentSays(t *testing.T) {
	r := importOpenAPI(t, shop(t))
	cat := load(t, r)
	for _, c := range []struct{ tool, arguments, want string }{
		{"orders_list", `{}`, "GET /orders map[] "},
		{"orders_list", `{"ids":[1,9007199254740993],"filter":{"state":"a&b"},"top":5,"in":"1.10"}`,
			"GET /orders?%24top=5&filter%5Bstate%5D=a%26b&ids=1%2C9007199254740993&in=1.10 map[] "},
		{"orders_list", `{"in":"2027-01-04"}`, "GET /orders?in=2027-01-04 map[] "},
		{"createOrder", `{"price":19.10,"parent":{"parent":null}}`, `POST /orders map[] {"parent":{"parent":null},"price":19.10}`},
		{"getOrder", `{"order_id":"7","X_Shop":"a"}`, "GET /orders/7 map[X-Shop:a] "},
		{"changeOrder", `{"order_id":"7","notify":true,"body":{"note":null}}`,
			`PATCH /orders/7?notify=true map[Content-Type:application/merge-patch+json] {"note":null}`},
		{"touchOrder", `{"order_id":"7"}`, "POST /orders/7 map[] "},
		{"delete_orders_order-id", `{"order_id":"7"}`, "DELETE /orders/7 map[] "},
	} {
		tool, scope := cat.Tools[c.tool], &expr.Scope{Context: t.Context(), Subject: &action.Subject{}}
		if tool == nil {
			t.Fatalf("no %s in\n%s", c.tool, r.Text)
		}
		_, err := policy.Arguments(tool, scope, c.arguments)
		testkit.Check(t, err)
		sent, err := httpcall.New(tool.Call.Backend).Resolve(tool, scope)
		if got := fmt.Sprintf("%s %s %v %s", sent.Method, sent.Path, sent.Headers, sent.Body); got != c.want || err != nil {
			t.Errorf("%s:\n got %s, %v\nwant %s", c.tool, got, err, c.want)
		}
	}
	for tool, want := range map[string]string{
		"getOrder": "map[Authorization:Bearer https://API_TOKEN]", "touchOrder": "map[X-Key:https://API_KEY]",
	} {
		if got := fmt.Sprint(cat.Tools[tool].Call.Backend.HTTP.Headers); got != want {
			t.Errorf("%s sends %s", tool, got)
		}
	}
	if what := cat.Tools["createOrder"].Summary.What.Outline("en"); what != "Order { { user.id }} for $ {SECRET}" {
		t.Error(what)
	}
	for _, want := range []string{"${API_URL:-https://eu.shop.example/v1}", "Shop 1.10", `"X-Tenant" is left out`} {
		if !bytes.Contains(r.Text, []byte(want)) {
			t.Errorf("no %s in\n%s", want, r.Text)
		}
	}
}

func TestEachOperationThatIsNotConvertedIsNamedWithTheReason(t *testing.T) {
	r := importOpenAPI(t, shop(t))
	want := map[string]string{
		"probe (HEAD /orders/{order-id})": "cannot send HEAD", "upload (POST /upload)": "multipart/form-data",
		"remote (PUT /upload)": "outside the document", "dangling (PATCH /upload)": "points at nothing",
		"keyed (GET /upload)": `scheme "query"`, "odd (DELETE /upload)": `cannot be "file"`,
	}
	for _, s := range r.Skipped {
		if reason := want[s.Operation]; reason == "" || !strings.Contains(s.Reason, reason) || !bytes.Contains(r.Text, []byte(s.Operation)) {
			t.Errorf("%+v", s)
		}
	}
	if len(r.Skipped) != len(want) {
		t.Error(r.Skipped)
	}
}

func TestChoosingOperations(t *testing.T) {
	for want, opts := range map[string]importer.Options{
		"orders_list createOrder delete_orders_order-id": {Tags: []string{"orders"}},
		"createOrder":                        {Tags: []string{"orders"}, Methods: []string{"post"}},
		"orders_list getOrder":               {Only: []string{"orders/*", "getOrder"}},
		"getOrder delete_orders_order-id":    {Only: []string{"/orders/*"}, Except: []string{"*h*Order"}},
		`no operation matches "creat"`:       {Except: []string{"creat"}},
		`no operation has the tag "x"`:       {Tags: []string{"x"}},
		"no operation meets all the choices": {Methods: []string{"got"}},
	} {
		r, err := importer.OpenAPI(importer.Document{Data: shop(t)}, opts)
		got := fmt.Sprint(err)
		if err == nil {
			got = strings.Join(r.Tools, " ")
		}
		if got != want {
			t.Errorf("%+v: %s", opts, got)
		}
	}
}

func TestADocumentReadsTheSameHoweverItWasSaved(t *testing.T) {
	asJSON := []byte("{\"openapi\": \"3.1.0\",\n\t\"paths\": {\"/é\": {\"get\": {}}}}")
	for _, clean := range [][]byte{shop(t), asJSON} {
		want, windows := importOpenAPI(t, clean).Text, bytes.ReplaceAll(clean, []byte("\n"), []byte("\r\n"))
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(windows)
		testkit.Check(t, err)
		for i, data := range [][]byte{clean, windows, append([]byte("\ufeff"), windows...), wide} {
			if got := importOpenAPI(t, data).Text; !bytes.Equal(got, want) {
				t.Errorf("form %d:\n%s", i, got)
			}
		}
	}
}

func TestABadDocumentIsRefusedWithItsCause(t *testing.T) {
	bomb := "a0: &a0 [" + strings.Repeat("x", 6400) + "]\n"
	for i := range 12 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 9))
	}
	for data, want := range map[string]string{
		"": "empty", "swagger: '2.0'": "Swagger 2.0", "<html>": "not an OpenAPI 3", `{"openapi": "3.0.0", "paths": {`: "neither JSON nor YAML",
		"openapi: 3.1.0": "no operation", "a: 1\na: 2": "line 2", bomb: "aliases", "a: &a [*a]": "too deeply",
	} {
		if _, err := importer.OpenAPI(importer.Document{Data: []byte(data)}, importer.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: %v", data, err)
		}
	}
}

func TestReferencesLeadToFilesOfTheFolderAndNowhereElse(t *testing.T) {
	remote := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a $ref was fetched") }))
	defer remote.Close()
	r, err := importer.OpenAPI(importer.Document{
		Name: "api.yaml",
		Data: []byte(`{openapi: 3.1.0, x-n: {type: integer}, paths: {/a: {$ref: paths/a.yaml}, /b: {$ref: ../b.yaml}, /c: {$ref: "` + remote.URL + `"}}}`),
		Folder: fstest.MapFS{
			"paths/a.yaml": {Data: []byte(`get: {parameters: [{name: n, in: query, schema: {$ref: "../types.yaml#/n"}}]}`)},
			"types.yaml":   {Data: []byte(`{n: {$ref: "#/m"}, m: {$ref: "api.yaml#/x-n"}}`)},
		},
	}, importer.Options{})
	testkit.Check(t, err)
	if tool := load(t, r).Tools["get_a"]; len(r.Skipped) != 2 || !takes(tool, `{"n":1}`) || takes(tool, `{"n":"x"}`) {
		t.Errorf("%s", r.Text)
	}
}
