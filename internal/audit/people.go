package audit

// What happens to the accounts of staff. The event's Key is the account's id.
const (
	AccountCreated Kind = "account_created"
	RightsChanged  Kind = "rights_changed"
	AccountReset   Kind = "account_reset"
	AccountRemoved Kind = "account_removed"
	PasswordSet    Kind = "password_set"
	LoggedIn       Kind = "logged_in"
	LoginFailed    Kind = "login_failed" // with no Key if no account has the name, which is not recorded
	LoggedOut      Kind = "logged_out"
)

// Rights are those that an account holds after an event.
type Rights struct {
	Roles   []string `json:"roles"`
	Groups  []string `json:"groups,omitempty"`
	Tenants []string `json:"tenants,omitempty"`
}
