package store

// ConversationsOf returns all those of the user with this pseudonym, live or not.
func (r Reader) ConversationsOf(user string) ([]*Conversation, error) {
	return all(r, r.store.scanConversation, selectConversations+`WHERE user_ref = $1 ORDER BY id`, user)
}

// ErasePayloads deletes those of some of a user's finished actions, and returns how many.
func (tx *Tx) ErasePayloads(tenant, user string) (int, error) {
	return tx.deletePayloads(`user_ref = $1 AND tenant = $2`, user, tenant)
}
