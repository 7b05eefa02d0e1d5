package secrets

import "context"

// MarkEnded notes why a stored login no longer works, so that this can be said without opening
// the keychain. Setting the secret again clears the note. The reason must hold no credential.
func (s Store) MarkEnded(ctx context.Context, name, reason string) error {
	known, err := s.read()
	if err != nil {
		return err
	}
	b, _ := known.readable(s.Owner, name)
	return s.editIndex(ctx, func(index *index) {
		if stored, found := index.Secrets[b.ID]; found {
			stored.Ended = reason
			index.Secrets[b.ID] = stored
		}
	})
}

// EndedReason returns what MarkEnded has noted about a secret, or "".
func (s Store) EndedReason(name string) (string, error) {
	known, err := s.read()
	b, _ := known.readable(s.Owner, name)
	return known.Secrets[b.ID].Ended, err
}
