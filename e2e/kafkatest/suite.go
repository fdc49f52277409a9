// Package kafkatest holds the scenarios of docs/kafka.md. They drive the built
// gateway against any broker of one node, so the same ones run on an in-process
// broker and on Apache Kafka.
package kafkatest

import (
	"reflect"
	"runtime"
	"strings"
	"testing"
)

// Broker is a running one, which creates no topic unasked.
type Broker struct {
	// Address is 127.0.0.1:PORT, in plain text, as the broker advertises it.
	Address string
	// SecureAddress asks for TLS and SASL. It need not have the topics of Address.
	SecureAddress string
	// CA is the PEM of the authority that vouches for SecureAddress.
	CA string
	// Users has one for each mechanism.
	Users []User
	// HangsUpOnStrangers says that it closes the connection on a wrong password, where
	// Apache Kafka first gives the reason.
	HangsUpOnStrangers bool
}

// User can sign in at [Broker.SecureAddress].
type User struct {
	// Mechanism is spelled as in the gateway's config.
	Mechanism, Name, Password string
}

// Run runs every scenario as a parallel subtest, with topics of its own.
func Run(t *testing.T, broker Broker) {
	for _, scenario := range []func(*scene){
		publishWritesTheRecord, publishNamesAMissingTopic, publishRefusesOnlyTheRecordThatIsTooLarge,
		publishFailsAtOnceWhileTheBrokerIsDown, publishWithNoAcknowledgementHasAnUnknownOutcome,
		largeRecordsTakeTurns, signingIn, anyBrokerOfTheListWillDo, aClusterThatNoFieldUsesGetsNoConnection,

		subscriptionsAreLiveAndShareOneConsumer, subscriptionsFilter, subscriptionsOutliveFailures,
		aSlowSubscriberIsEndedAlone,

		aRetryableFailureGoesThroughEveryTopic, threeTriesWhateverThePolicy, otherFailuresGoStraightToTheDeadLetters,
		onlyRootFieldsDecide, liveRecordsDoNotWait, aRecordTooLargeToMoveLeavesAPointer,
		theLastTopicHoldsRefusedCalls, theLastTopicHoldsBehindAnOpenBreaker, withNoRetryTopicsTheLiveOneHolds, poisonThatOpensABreakerBlocksNothing,
		anOffsetWaitsForItsMove,

		aNewGroupTakesEveryRecordInOrder, groupsPassOverEachOthersRecords, aConsumerWaitsForItsTopics,
		replicasShareAndDrain, shutdownIsBounded, shutdownIsBoundedDuringAReload, aReloadTakesEffect,
		aConsumerPassesGuardsAndHasNoClaims,

		publishFollowsATopicThatIsMadeAgain, aConsumerFollowsTopicsThatAreMadeAgain, aSubscriptionEndsWithItsTopic,
		aSocketFollowsAddedPartitions,

		deadLettersAreListedAndReplayed, aReplayKeepsOrderThoughItsBatchIsTooLarge,
	} {
		name := runtime.FuncForPC(reflect.ValueOf(scenario).Pointer()).Name()
		t.Run(name[strings.LastIndex(name, ".")+1:], func(t *testing.T) {
			t.Parallel()
			scenario(newScene(t, broker))
		})
	}
}
