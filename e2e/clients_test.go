package e2e

import (
	"context"
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/aval-gateway/aval/grant"
	"github.com/aval-gateway/aval/internal/testkit"
)

const clientsSecret = "whsec_ZmljdGl0aW91cywgZm9yIHRoZSB0ZXN0cyBhbG9uZSE="

// A signedCase is a grant or a webhook for a client to judge.
type signedCase struct {
	Name    string            `json:"name"`
	Token   string            `json:"token"`
	Headers map[string]string `json:"headers"`
	Body    string            `json:"body"`
}

// A stage is an Aval, behind a bad network, for a client's program.
type stage struct {
	*server
	network  *badNetwork
	webhooks chan signedCase
}

func newStage(t *testing.T) *stage {
	s := &stage{webhooks: make(chan signedCase, 10)}
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		post := signedCase{Name: "real", Body: string(body), Headers: map[string]string{}}
		for name := range r.Header {
			post.Headers[name] = r.Header.Get(name)
		}
		s.webhooks <- post
	}))
	t.Cleanup(receiver.Close)
	s.server = newServer(t, textOf(t, "clients/aval.yaml"), "WEBHOOK_URL="+receiver.URL, "WEBHOOK_SECRET="+clientsSecret).serve()
	s.network = newBadNetwork(t, s.url)
	return s
}

// play runs a program to its end, and holds that it prints want.
func (s *stage) play(program *exec.Cmd, want string, env ...string) {
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	var log strings.Builder
	cmd := exec.CommandContext(ctx, program.Path, program.Args[1:]...)
	cmd.Stderr, cmd.Env = &log, slices.Concat(os.Environ(), program.Env, s.env, env, []string{
		"AVAL_URL=" + s.network.url, "APP_KEY=" + s.appKey, "RUNNER_KEY=" + s.aval("keys", "create", "--role", "runner", "--backend", "app"),
	})
	printed, err := cmd.Output()
	ownTools := regexp.MustCompile(`aval_\w+ `) // Aval lists them with the catalogue's
	if got := ownTools.ReplaceAllString(string(printed), ""); err != nil || got != want {
		s.t.Fatalf("%v. It printed:\n%s\nwant:\n%s\nIts log:\n%s", err, got, want, &log)
	}
}

// webhookCases are a post that Aval really made, and spoiled copies of it.
func (s *stage) webhookCases() []signedCase {
	s.aval("suspend", "--tenant", "elsewhere")
	eventually(s.t, "a webhook", func() bool { return len(s.webhooks) > 0 })
	post, then := <-s.webhooks, time.Now().Add(-time.Hour)
	signer, err := standardwebhooks.NewWebhook(clientsSecret)
	testkit.Check(s.t, err)
	old := maps.Clone(post.Headers)
	old["Webhook-Timestamp"] = fmt.Sprint(then.Unix())
	old["Webhook-Signature"], err = signer.Sign(old["Webhook-Id"], then, []byte(post.Body))
	testkit.Check(s.t, err)
	return []signedCase{
		post,
		{Name: "altered", Headers: post.Headers, Body: post.Body + " "},
		{Name: "old", Headers: old, Body: post.Body},
		{Name: "unsigned", Headers: map[string]string{}, Body: post.Body},
	}
}

// grantCases are a good grant and one for each reason to refuse. Aval's own reach the clients' runners.
func grantCases(t *testing.T) (cases []signedCase, keysURL string) {
	public, key, _ := ed25519.GenerateKey(nil)
	_, stranger, _ := ed25519.GenerateKey(nil)
	keys := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write(grant.KeySet(map[string]ed25519.PublicKey{"k": public}))
	}))
	t.Cleanup(keys.Close)
	type fields = map[string]any
	encode, now := base64.RawURLEncoding.EncodeToString, time.Now().Unix()
	add := func(name string, key ed25519.PrivateKey, headerChanges, changes fields) {
		header := fields{"alg": "EdDSA", "typ": grant.Type, "kid": "k"}
		claims := fields{
			"aud": "shop", "tenant": "default", "sub": "ana", "verified": true, "tool": "pay", "action": "a", "jti": name,
			"digest": grant.Digest(http.MethodPost, "/pay?a=%2F", []byte("{}")), "iat": now + 9, "exp": now + 69,
		}
		maps.Copy(header, headerChanges)
		maps.Copy(claims, changes)
		headerJSON, _ := json.Marshal(header)
		claimsJSON, _ := json.Marshal(claims)
		token := encode(headerJSON) + "." + encode(claimsJSON)
		var signature []byte
		if key != nil {
			signature = ed25519.Sign(key, []byte(token))
		}
		cases = append(cases, signedCase{Name: name, Token: token + "." + encode(signature)})
	}
	add("good", key, nil, nil)
	add("again", key, nil, fields{"jti": "good"})
	cases = append(cases, signedCase{Name: "none"}, signedCase{Name: "garbage", Token: "a.b.c"})
	add("by a stranger", stranger, nil, nil)
	add("of another type", key, fields{"typ": "JWT"}, nil)
	add("unsigned", nil, fields{"alg": "none"}, nil)
	add("for another backend", key, nil, fields{"aud": "bank"})
	add("for another body", key, nil, fields{"digest": grant.Digest(http.MethodPost, "/pay?a=%2F", nil)})
	add("for an hour", key, nil, fields{"exp": now + 3600})
	add("from the future", key, nil, fields{"iat": now + 3600, "exp": now + 3660})
	add("expired", key, nil, fields{"iat": now - 61, "exp": now - 1})
	return cases, keys.URL
}

func TestEachInstalledClientTellsTheSameStory(t *testing.T) {
	t.Parallel()
	for language, install := range map[string]func(*testing.T) *exec.Cmd{
		"go":         func(t *testing.T) *exec.Cmd { return withGoClient(t, "clients/story") },
		"typescript": func(t *testing.T) *exec.Cmd { return withNodeClient(t, "clients", "story.js") },
		"python":     func(t *testing.T) *exec.Cmd { return withPythonClient(t, "clients/story.py") },
	} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			program, s := install(t), newStage(t)
			webhooks := s.webhookCases()
			grants, keysURL := grantCases(t)
			cases, _ := json.Marshal(map[string]any{"grants": grants, "webhooks": webhooks})
			s.play(program, textOf(t, "clients/story.txt"), "KEYS_URL="+keysURL, "CASES="+string(cases))

			seen := func(what string) int { return s.network.count(what, 0) }
			if seen("lost") != 1 || seen("resumed") == 0 {
				t.Errorf("the unanswered proposal was sent %d times, and the stream resumed %d times", seen("lost"), seen("resumed"))
			}
			if connections, requests := seen("connection new"), seen("connection active"); connections > requests/3 {
				t.Errorf("%d connections for %d requests", connections, requests)
			}
		})
	}
}

func TestTheCatalogueBecomesVercelAITools(t *testing.T) {
	t.Parallel()
	program := withNodeClient(t, "clients", "ai-sdk.js")
	newStage(t).play(program, "done\n")
}
