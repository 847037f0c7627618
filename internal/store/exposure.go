package store

import "github.com/aval-gateway/aval/internal/action"

// Expose adds to what a conversation's model has read. It starts no epoch, since that would happen in nearly every
// conversation: whoever judges on exposure reads it afresh.
func (tx *Tx) Expose(conversation string, e action.Exposure) error {
	_, err := tx.exec(`UPDATE conversations SET exposure = exposure | $2 WHERE id = $1`, conversation, int64(e))
	return err
}

// Exposure returns what a conversation's model has read.
func (r Reader) Exposure(conversation string) (action.Exposure, error) {
	return one(r, value[action.Exposure], `SELECT exposure FROM conversations WHERE id = $1`, conversation)
}

// KnownExposure returns a part of what is stored as the conversation's exposure: there is no need to store it again.
func (c *Conversation) KnownExposure() action.Exposure {
	return c.Subject.Exposure | action.Exposure(c.exposed.Load())
}

// NoteExposure says that e has been committed. Unlike any other change, it may be made to a shared Conversation.
func (c *Conversation) NoteExposure(e action.Exposure) { c.exposed.Or(int64(e)) }
