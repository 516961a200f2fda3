import { randomUUID } from 'node:crypto';
import { parseUUID } from '@eventstore/db-client/dist/utils/grpcUUID';
import { StreamsClient } from '@eventstore/db-client/generated/streams_grpc_pb';
import { BatchAppendReq, BatchAppendResp } from '@eventstore/db-client/generated/streams_pb';
import { Refusal } from '../../../domain/refusal';
import { Position } from '../event-log';
import { Connection } from './connection';
import { appendRequest, Proposed, toPosition } from './messages';
import { noAnswer, Rejection } from './patience';

/** The server gives no position when a repeated append names events that have since been removed. */
export type Written = { conflict: false; revision: number; position?: Position } | { conflict: true };

export type Appender = (stream: string, expectedRevision: number, events: Proposed[]) => Promise<Written>;

interface BatchCall {
  ended: boolean;
  send(correlationId: string, request: BatchAppendReq): Promise<BatchAppendResp>;
}

function openBatchCall(connection: Connection, answerMs: number): BatchCall {
  const pending = new Map<string, (answer: BatchAppendResp | Error) => void>();
  const unsent: BatchAppendReq[] = [];
  let duplex: ReturnType<StreamsClient['batchAppend']> | undefined;
  let replies = 0;

  const hangUp = connection.call({
    start(stub, ...callArguments) {
      duplex = stub.batchAppend(...callArguments).on('data', (reply: BatchAppendResp) => {
        replies++;
        pending.get(parseUUID(reply.getCorrelationId()) ?? '')?.(reply);
      });
      for (const request of unsent.splice(0)) duplex.write(request);
      return duplex;
    },
    onEnd: (error) => end(error ?? new Error('EventStoreDB ended the append call.')),
  });

  function end(error: Error): void {
    call.ended = true;
    hangUp();
    for (const settle of pending.values()) settle(error);
  }

  const call: BatchCall = {
    ended: false,
    send: (correlationId, request) =>
      new Promise((resolve, reject) => {
        const repliesBefore = replies;
        // A call that answers other appends has lost only this reply. One that answers none is replaced.
        const timer = setTimeout(() => (replies === repliesBefore ? end : settle)(noAnswer(answerMs)), answerMs);
        function settle(answer: BatchAppendResp | Error): void {
          clearTimeout(timer);
          pending.delete(correlationId);
          if (answer instanceof BatchAppendResp) resolve(answer);
          else reject(answer);
        }
        pending.set(correlationId, settle);
        if (duplex) duplex.write(request);
        else unsent.push(request);
      }),
  };
  return call;
}

function interpret(reply: BatchAppendResp): Written {
  const success = reply.getSuccess();
  if (success) {
    const commit = success.getPosition()?.getCommitPosition();
    return { conflict: false, revision: Number(success.getCurrentRevision()), position: commit && toPosition(commit) };
  }
  const reason = reply.getError()?.getMessage();
  switch (reply.getError()?.getDetails()?.getTypeName()) {
    case 'event_store.client.WrongExpectedVersion':
      return { conflict: true };
    case 'event_store.client.MaximumAppendSizeExceeded':
      throw new Refusal('LIMIT_EXCEEDED', 'The change is larger than EventStoreDB is set to accept.');
    case 'event_store.client.AccessDenied':
    case 'event_store.client.BadRequest':
    case 'event_store.client.StreamDeleted':
      throw new Rejection(`EventStoreDB rejected an append: ${reason}`);
    default:
      throw new Error(`EventStoreDB did not confirm an append: ${reason}`);
  }
}

/** Concurrent appends share one batch call. Each is tried once, and an error leaves its outcome unknown. */
export function createAppender(connection: Connection, answerMs: number): Appender {
  let call: BatchCall | undefined;
  return async (stream, expectedRevision, events) => {
    if (!call || call.ended) call = openBatchCall(connection, answerMs);
    const correlationId = randomUUID();
    return interpret(await call.send(correlationId, appendRequest(correlationId, stream, expectedRevision, events)));
  };
}
