package audit

// What happens to the log, and to the data as a whole.
const (
	LogRead         Kind = "log_read"
	LogExported     Kind = "log_exported"
	LogTrimmed      Kind = "log_trimmed"
	PayloadsDeleted Kind = "payloads_deleted"
	UserErased      Kind = "user_erased"
	KeysRotated     Kind = "keys_rotated"
	BackedUp        Kind = "backed_up"
	Restored        Kind = "restored" // once for the data, and once for each action that was open
)
