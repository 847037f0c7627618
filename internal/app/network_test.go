package app

import (
	"net/http"
	"net/http/httptest"
	"net/netip"
	"testing"
)

func TestOnlyATrustedProxyNamesTheClient(t *testing.T) {
	var seen string
	handler := behindProxies([]netip.Prefix{netip.MustParsePrefix("192.0.2.0/24")},
		http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { seen = r.RemoteAddr }))
	for _, c := range []struct{ peer, forwarded, want string }{
		{"192.0.2.1:9", "203.0.113.7", "203.0.113.7:0"},
		{"192.0.2.1:9", "198.51.100.1, 203.0.113.7, 192.0.2.2", "203.0.113.7:0"},
		{"192.0.2.1:9", "nonsense", "192.0.2.1:0"},
		{"203.0.113.7:9", "198.51.100.1", "203.0.113.7:0"},
	} {
		r := httptest.NewRequest(http.MethodGet, "/", nil)
		r.RemoteAddr, r.Header["X-Forwarded-For"] = c.peer, []string{c.forwarded}
		if handler.ServeHTTP(nil, r); seen != c.want {
			t.Errorf("%+v: got %s", c, seen)
		}
	}
}
