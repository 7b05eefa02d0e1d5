package live

import (
	"slices"

	"clinectl/config"
	"clinectl/internal/store"
)

// PutMissing plans to add each server to the files that have no entry of its name.
func (files Files) PutMissing(servers ...config.Server) []store.Change {
	return files.Edit(func(_ File, data []byte) ([]byte, error) {
		doc, err := config.Parse(data)
		if err != nil {
			return nil, err
		}
		return config.Put(data, slices.DeleteFunc(slices.Clone(servers), func(server config.Server) bool {
			_, there := doc.Lookup(server.Name)
			return there
		})...)
	})
}
