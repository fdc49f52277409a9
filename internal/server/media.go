package server

import (
	"mime"
	"strconv"
	"strings"
)

// mediaType is a type that a GraphQL response may have.
type mediaType string

const (
	plainJSON       mediaType = "application/json"
	graphQLResponse mediaType = "application/graphql-response+json"
)

// isJSON reports whether a Content-Type is JSON in UTF-8.
func isJSON(contentType string) bool {
	if contentType == string(plainJSON) {
		return true
	}
	name, parameters, err := mime.ParseMediaType(contentType)
	charset := strings.ToLower(parameters["charset"])
	return err == nil && name == string(plainJSON) && (charset == "" || charset == "utf-8" || charset == "utf8")
}

// negotiate picks the type that Accept prefers. A wildcard stands for plain
// JSON, which every client knows, and which also answers an Accept that
// allows neither.
func negotiate(accept []string) mediaType {
	best, bestQuality := plainJSON, 0.0
	for _, line := range accept {
		for item := range strings.SplitSeq(line, ",") {
			name, parameters, _ := strings.Cut(item, ";")
			candidate, quality := mediaType(strings.ToLower(strings.TrimSpace(name))), qualityOf(parameters)
			if candidate == "*/*" || candidate == "application/*" {
				candidate, quality = plainJSON, quality*0.999 // a name wins a tie
			}
			if (candidate == plainJSON || candidate == graphQLResponse) && quality > bestQuality {
				best, bestQuality = candidate, quality
			}
		}
	}
	return best
}

func qualityOf(parameters string) float64 {
	for parameter := range strings.SplitSeq(parameters, ";") {
		if name, text, _ := strings.Cut(strings.TrimSpace(parameter), "="); strings.EqualFold(name, "q") {
			if quality, err := strconv.ParseFloat(text, 64); err == nil {
				return quality
			}
		}
	}
	return 1
}
