// Package oidctest runs a real OpenID Connect provider, npm's oidc-provider, for the length of a test. Its login page
// asks only for the name of an account.
package oidctest

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aval-gateway/aval/internal/testkit"
)

// The provider's one client.
const (
	ClientID     = "aval"
	ClientSecret = "fictitious-secret"
)

// Accounts are the claims of each subject.
type Accounts map[string]map[string]any

// A Provider is running.
type Provider struct {
	Issuer string

	t         testing.TB
	file      string
	callbacks []string
}

// Start runs a provider. The callbacks are paths, which it accepts on any port of 127.0.0.1.
func Start(t testing.TB, accounts Accounts, callbacks ...string) *Provider {
	t.Helper()
	testkit.NodeModule(t, "oidc-provider")
	p := &Provider{t: t, file: filepath.Join(t.TempDir(), "provider.json"), callbacks: append(callbacks, "/callback")}
	p.SetAccounts(accounts)
	node := exec.Command(testkit.Program(t, "node"), filepath.Join(testkit.Root(t), "e2e", "oidc-provider.js"), p.file)
	var complaints bytes.Buffer
	node.Stderr = &complaints
	in, err := node.StdinPipe()
	testkit.Check(t, err)
	out, err := node.StdoutPipe()
	testkit.Check(t, err)
	testkit.Check(t, node.Start())
	t.Cleanup(func() {
		_ = in.Close()
		if err := node.Wait(); err != nil {
			t.Errorf("the provider: %v\n%s", err, &complaints)
		}
	})
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if p.Issuer = lines.Text(); strings.HasPrefix(p.Issuer, "http://") {
			return p
		}
	}
	t.Fatal("the provider did not start")
	return nil
}

// SetAccounts replaces the accounts. It can change the values of claims, but add no new kind.
func (p *Provider) SetAccounts(accounts Accounts) {
	p.t.Helper()
	settings, err := json.Marshal(map[string]any{"callbacks": p.callbacks, "accounts": accounts})
	testkit.Check(p.t, err)
	testkit.Check(p.t, os.WriteFile(p.file, settings, 0o600))
}

// LogIn follows start to the provider, logs in there, and returns the reply that it all ends on. The client needs a
// cookie jar.
func (p *Provider) LogIn(client *http.Client, start, account string) (status int, body string) {
	p.t.Helper()
	form, err := client.Get(start)
	testkit.Check(p.t, err)
	testkit.Check(p.t, form.Body.Close())
	return p.get(client, form.Request.URL.String()+"?account="+url.QueryEscape(account))
}

// AccessToken returns a JWT that the provider issued to an account, for a resource.
func (p *Provider) AccessToken(account, resource string) string {
	p.t.Helper()
	_, token := p.get(http.DefaultClient, p.Issuer+"/access-token?"+url.Values{"account": {account}, "resource": {resource}}.Encode())
	return token
}

func (p *Provider) get(client *http.Client, url string) (int, string) {
	p.t.Helper()
	reply, err := client.Get(url)
	testkit.Check(p.t, err)
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	testkit.Check(p.t, err)
	return reply.StatusCode, string(body)
}
