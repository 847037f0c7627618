package client

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func TestAKeyMayEndInANewline(t *testing.T) {
	aval := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer key" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		_, _ = io.WriteString(w, "[]")
	}))
	defer aval.Close()
	for _, c := range []*Client{New(aval.URL, "key\n"), New(aval.URL, "").WithToken("key\r\n")} {
		if _, err := c.Tools(t.Context()); err != nil {
			t.Error(err)
		}
	}
}

func TestAWrongSetupIsToldAndNotRetried(t *testing.T) {
	aval := httptest.NewServer(http.NotFoundHandler())
	defer aval.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	for name, c := range map[string]*Client{
		"no address": New("", "key"),
		"no scheme":  New(strings.TrimPrefix(aval.URL, "http://"), "key"),
		"no key":     New(aval.URL, ""),
		"two keys":   New(aval.URL, "key\nkey"),
	} {
		var streamErr error
		for _, err := range c.Events(ctx, "") {
			streamErr = err
		}
		if err := c.Serve(ctx, Runner{Backend: "app"}); !errors.Is(err, errSetup) || !errors.Is(streamErr, errSetup) {
			t.Errorf("%s: Serve ended with %v, and Events with %v", name, err, streamErr)
		}
	}
}
