package secrets

import "context"

// MarkEnded notes why a stored login no longer works, so that this can be said without opening
// the keychain. Setting the secret again clears the note. The reason must hold no credential.
func (s Store) MarkEnded(ctx context.Context, name, reason string) error {
	return s.editIndex(ctx, func(index *index) {
		if stored, found := index.Secrets[name]; found {
			stored.Ended = reason
			index.Secrets[name] = stored
		}
	})
}

// EndedReason returns what MarkEnded has noted about a secret, or "".
func (s Store) EndedReason(name string) (string, error) {
	index, err := s.readIndex()
	return index.Secrets[name].Ended, err
}
