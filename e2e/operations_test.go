package e2e

import (
	"crypto/x509"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/aval-gateway/aval/internal/testkit"
)

const noteCatalog = `
version: 1
backends:
  notes: {http: {url: "${NOTES}", headers: {Authorization: "${NOTES_KEY}"}}}
tools:
  add_note:
    {purpose: Add a note., effect: execute, risk: low, data: personal, owner: desk, input: {properties: {text: {type: string}}},
     rules: [{id: ask, then: confirm}], call: {backend: notes, method: POST, path: /notes},
     summary: {what: Add, object: A note, consequences: None., undo: Delete it.}}
`

func get(t *testing.T, client *http.Client, url string) string {
	t.Helper()
	resp, err := client.Get(url)
	testkit.Check(t, err)
	defer resp.Body.Close()
	body, _ := io.ReadAll(resp.Body)
	return string(body)
}

func writeFile(t *testing.T, name string, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	testkit.Check(t, os.WriteFile(path, content, 0o600))
	return path
}

func TestMetricsTracesAndLogsHoldNoValues(t *testing.T) {
	t.Parallel()
	const traceID = "4bf92f3577b34da6a3ce929d0e0e4736"
	var headers, spans output
	outside := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v1/traces" {
			_, _ = io.Copy(&spans, r.Body)
		} else {
			_ = r.Header.Write(&headers)
		}
	}))
	defer outside.Close()
	secretFile := writeFile(t, "key", []byte("\ufeffkey-from-a-file\r\n"))

	for _, traced := range []bool{false, true} {
		s := newServer(t, noteCatalog, "NOTES="+outside.URL, "NOTES_KEY_FILE="+secretFile,
			"AVAL_LOG_FORMAT_FILE="+writeFile(t, "format", []byte("json\n")), "OTEL_EXPORTER_OTLP_ENDPOINT="+outside.URL)
		if s.flags = []string{"--metrics-listen", "127.0.0.1:0"}; traced {
			s.flags = append(s.flags, "--trace-collector", outside.URL)
		}
		conv := s.serve().open(`{"tenant": "planted-tenant", "user": {"id": "planted-user"}}`)
		proposed := s.call(conv.agent, "POST /v1/actions", `{"tool": "add_note", "arguments": {"text": "planted-value"}}`,
			"Traceparent", "00-"+traceID+"-00f067aa0ba902b7-01", "Baggage", "note=planted-baggage")
		headers.text.Reset()
		wantStatus(t, conv.confirm(proposed.text("id")), "succeeded") // from a browser, outside that trace
		conv.propose("planted-tool", `{}`)
		s.call(conv.agent, "GET /planted-path", "")
		metrics := get(t, http.DefaultClient, s.prints(`"at":"(.*?)"`))
		s.stop(syscall.SIGTERM)

		for text, wanted := range map[string][]string{
			headers.String(): {"Traceparent: 00-" + traceID, "Authorization: key-from-a-file\r\n"},
			metrics: {
				`aval_events_total{kind="finished",tool="add_note",status="succeeded",code=""} 1`, "aval_ready 1",
				`aval_request_duration_seconds_count{route="POST /v1/actions",code="200"} 2`, `aval_open_actions{status="unknown"} 0`,
			},
		} {
			for _, want := range wanted {
				if !strings.Contains(text, want) {
					t.Errorf("%q is not in:\n%s", want, text)
				}
			}
		}
		if strings.Contains(spans.String(), "call add_note") != traced {
			t.Errorf("traced is %v, and the collector got %q", traced, spans.String())
		}
		if all := headers.String() + metrics + spans.String() + s.output.String(); strings.Contains(all, "planted") {
			t.Errorf("a value got out:\n%s", all)
		}
	}
}

func TestServingTLS(t *testing.T) {
	t.Parallel()
	donor := httptest.NewTLSServer(nil) // for its certificate, and a client that trusts it
	defer donor.Close()
	key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	testkit.Check(t, err)
	s := newServer(t, "version: 1")
	s.flags = []string{
		"--tls-cert", writeFile(t, "cert.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw})),
		"--tls-key", writeFile(t, "key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})),
	}
	if body := get(t, donor.Client(), s.serve().url+"/healthz"); !strings.HasPrefix(s.url, "https:") || !strings.Contains(body, "ok") {
		t.Errorf("%s answers %s", s.url, body)
	}
}

func TestShellsGetCompletion(t *testing.T) {
	t.Parallel()
	if offered, _, _ := run(t, []string{"COMP_LINE=aval keys cr"}); offered != "create\n" {
		t.Errorf("got %q", offered)
	}
}

func TestTheDoctorFindsFaultsAndCausesNoEffect(t *testing.T) {
	t.Parallel()
	var requests output
	notes := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _ = r.Write(&requests) }))
	s := newServer(t, strings.Replace(noteCatalog, "then: confirm", "then: approve, by: desk", 1), "NOTES="+notes.URL, "NOTES_KEY=key")
	if told := s.aval("doctor", "--config", s.config); !strings.Contains(told, "the group desk has 0 approvers") || requests.String() != "" {
		t.Errorf("the doctor said:\n%s\nand sent %q", told, requests.String())
	}
	notes.Close()
	stdout, _, code := run(t, s.env, append([]string{"doctor", "--json", "--config", s.config}, s.data...)...)
	if code != 1 || !strings.Contains(stdout, `{"check":"backend notes","level":"failure"`) {
		t.Errorf("with the backend down: exit %d\n%s", code, stdout)
	}
}
