package mcpserver

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/door"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/oidc"
)

// metadataPath is where RFC 9728 has a resource say which provider issues its tokens.
const metadataPath = "/.well-known/oauth-protected-resource"

func (s *Server) resource() string { return s.PublicURL + "/mcp" }

func (s *Server) serveMetadata(w http.ResponseWriter, _ *http.Request) {
	door.WriteJSON(w, exact.Marshal(object{
		"resource": s.resource(), "resource_name": "Aval",
		"authorization_servers": []any{s.OIDC.Issuer}, "bearer_methods_supported": []any{"header"},
	}))
}

var errProviderDown = &door.Problem{
	Status: http.StatusServiceUnavailable, Code: "provider_unavailable", Detail: oidc.ErrUnavailable.Error(),
}

// callerOf returns the holder of one of Aval's own credentials or, if there is a provider, of its access token.
func (s *Server) callerOf(r *http.Request) (*auth.Caller, error) {
	token := door.Bearer(r)
	if s.OIDC == nil || strings.Count(token, ".") != 2 { // Aval's own have no dot
		return door.Caller(r, s.Store)
	}
	who, err := s.OIDC.VerifyAccessToken(r.Context(), token, s.resource())
	if errors.Is(err, oidc.ErrUnavailable) {
		return nil, errProviderDown
	}
	if err != nil || len(who.Tenants) > 1 { // a conversation has one tenant, and Aval does not guess which
		return nil, auth.ErrCredential
	}
	return s.Gate.AgentOf(r.Context(), &gate.OAuthGrant{
		Issuer: s.OIDC.Issuer, Subject: who.Subject, Client: who.Client,
		Tenant: cmp.Or(who.Tenants...), User: gate.User{ID: who.UserID, Attrs: who.Attrs},
	})
}

// challenge tells a client whose credential was refused where to get one.
func (s *Server) challenge(w http.ResponseWriter, r *http.Request) {
	challenge := `Bearer resource_metadata="` + s.PublicURL + metadataPath + `/mcp"`
	if door.Bearer(r) != "" {
		challenge += `, error="invalid_token"`
	}
	w.Header().Set("WWW-Authenticate", challenge)
}
