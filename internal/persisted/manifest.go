package persisted

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// Manifest is the documents that a team's own clients send.
type Manifest struct {
	documents map[string]string
	byID      map[string]string
	texts     map[string]bool
}

// ParseManifest reads Apollo's format, or an object from id to document as Relay
// and GraphQL Code Generator write. Each document also answers to its SHA-256.
func ParseManifest(text []byte) (*Manifest, error) {
	var apollo struct {
		Operations []struct{ ID, Body string }
	}
	documents := map[string]string{}
	if json.Unmarshal(text, &apollo) == nil && apollo.Operations != nil {
		for _, operation := range apollo.Operations {
			documents[operation.ID] = operation.Body
		}
	} else if err := json.Unmarshal(text, &documents); err != nil {
		return nil, fmt.Errorf(`it must be JSON like {"ID": "query …"}, or Apollo's persisted query manifest: %w`, err)
	}
	if len(documents) == 0 {
		return nil, errors.New("it has no documents, so every request would be refused")
	}
	m := &Manifest{documents: documents, byID: map[string]string{}, texts: map[string]bool{}}
	for id, document := range documents {
		if strings.TrimSpace(document) == "" {
			return nil, fmt.Errorf("the document %q is empty", id)
		}
		m.byID[bareID(id)], m.texts[document] = document, true
		m.byID[fmt.Sprintf("%x", sha256.Sum256([]byte(document)))] = document
	}
	return m, nil
}

// Documents returns each document by the id that it has in the file. The map must not be changed.
func (m *Manifest) Documents() map[string]string { return m.documents }

func bareID(id string) string { return strings.TrimPrefix(id, "sha256:") }
