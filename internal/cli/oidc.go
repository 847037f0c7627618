package cli

// oidcFlags are oidc.Config, as flags.
type oidcFlags struct {
	Issuer       string   `env:"ISSUER" placeholder:"URL" help:"The team's OpenID Connect provider."`
	ClientID     string   `env:"CLIENT_ID" placeholder:"ID" help:"Aval's client id there."`
	ClientSecret string   `env:"CLIENT_SECRET" placeholder:"SECRET" help:"Its secret. Prefer the variable."`
	Scopes       []string `env:"SCOPES" default:"profile,email" help:"The scopes to ask for, besides openid."`

	UserClaim       string   `env:"USER_CLAIM" default:"sub" help:"The claim that is user.id."`
	GroupsClaim     string   `env:"GROUPS_CLAIM" default:"groups" help:"The claim that lists a person's groups."`
	TenantClaim     string   `env:"TENANT_CLAIM" placeholder:"CLAIM" help:"The claim that names a person's tenants."`
	AttributeClaims []string `env:"ATTRIBUTE_CLAIMS" placeholder:"CLAIM" help:"The claims that rules see in user.attrs."`

	Approvers      []string `env:"APPROVERS" placeholder:"GROUP" help:"The groups that approve; THEIRS=OURS if the catalogue has another name."`
	Auditors       []string `env:"AUDITORS" placeholder:"GROUP" help:"The groups that read the log."`
	Administrators []string `env:"ADMINISTRATORS" placeholder:"GROUP" help:"The groups that administer Aval."`
}
