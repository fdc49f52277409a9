package server

import (
	"iter"
	"mime"
	"strconv"
	"strings"
)

// mediaType is a type that a GraphQL response may have.
type mediaType string

const (
	plainJSON       mediaType = "application/json"
	graphQLResponse mediaType = "application/graphql-response+json"
	eventStream     mediaType = "text/event-stream"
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

// acceptable is what a request's Accept allows.
type acceptable struct {
	// single is the type for a lone response. A wildcard stands for plain JSON,
	// which every client knows, and which also answers an Accept that allows neither.
	single      mediaType
	namesSingle bool
	events      bool
	// parts is the format for deferred fields, or empty.
	parts deferFormat
}

func negotiate(accept []string) acceptable {
	a := acceptable{single: plainJSON}
	var singleQuality, partsQuality, wildcardQuality float64
	var namesPlain, namesGraphQL bool
	for name, parameters := range items(accept) {
		candidate, quality := mediaType(name), qualityOf(parameters)
		namesPlain, namesGraphQL = namesPlain || candidate == plainJSON, namesGraphQL || candidate == graphQLResponse
		switch {
		case quality <= 0:
		case candidate == "*/*" || candidate == "application/*":
			wildcardQuality = max(wildcardQuality, quality)
		case candidate == plainJSON || candidate == graphQLResponse:
			if quality > singleQuality {
				a.single, singleQuality = candidate, quality
			}
		case candidate == eventStream:
			a.events = true
		case candidate == "multipart/mixed":
			if format := deferFormatOf(parameters); format != "" && quality > partsQuality {
				a.parts, partsQuality = format, quality
			}
		}
	}
	// A wildcard speaks only for a type that is not named, and a name wins a tie.
	switch {
	case wildcardQuality <= singleQuality:
	case !namesPlain:
		a.single = plainJSON
	case !namesGraphQL:
		a.single = graphQLResponse
	}
	a.namesSingle = max(singleQuality, wildcardQuality) > 0
	return a
}

func (a acceptable) onlyEvents() bool { return a.events && !a.namesSingle && a.parts == "" }

// deferFormatOf returns "" for the formats that the gateway does not write.
func deferFormatOf(parameters string) deferFormat {
	older, newer := parameter(parameters, "deferSpec"), parameter(parameters, "incrementalSpec")
	switch {
	case newer == "v0.2":
		return incrementalSpec
	case older == "20220824", older == "" && newer == "" && parameter(parameters, "subscriptionSpec") == "":
		return deferSpec
	}
	return ""
}

func acceptsGzip(acceptEncoding []string) bool {
	for name, parameters := range items(acceptEncoding) {
		if name == "gzip" {
			return qualityOf(parameters) > 0
		}
	}
	return false
}

// items yields the lower-case name and the parameters of each item of a header.
func items(lines []string) iter.Seq2[string, string] {
	return func(yield func(name, parameters string) bool) {
		for _, line := range lines {
			for item := range strings.SplitSeq(line, ",") {
				name, parameters, _ := strings.Cut(item, ";")
				if !yield(strings.ToLower(strings.TrimSpace(name)), parameters) {
					return
				}
			}
		}
	}
}

func parameter(parameters, name string) string {
	for pair := range strings.SplitSeq(parameters, ";") {
		if key, text, _ := strings.Cut(strings.TrimSpace(pair), "="); strings.EqualFold(key, name) {
			return strings.Trim(text, `"`)
		}
	}
	return ""
}

func qualityOf(parameters string) float64 {
	if text := parameter(parameters, "q"); text != "" {
		if quality, err := strconv.ParseFloat(text, 64); err == nil {
			return quality
		}
	}
	return 1
}
