package secrets

// FileValues returns, by id, the values that are kept in the file. It does not open the keychain,
// and a file that cannot be read has none.
func (s Store) FileValues() map[string]string {
	index, _ := s.readIndex()
	values := map[string]string{}
	for name, record := range index.Secrets {
		if record.Backend == File {
			values[name] = record.Value
		}
	}
	return values
}
