export interface Finding {
  /** A `note` is worth knowing, and no fault. */
  verdict: 'ok' | 'note' | 'FAULT';
  subject: string;
  /** Of a fault, it says how to mend it. */
  text: string;
}

const finding =
  (verdict: Finding['verdict']) =>
  (subject: string, text: string): Finding => ({ verdict, subject, text });

export const [ok, note, fault] = [finding('ok'), finding('note'), finding('FAULT')];

/** For a check that throws an error which says how to mend the fault. */
export function attempt(subject: string, check: () => Promise<Finding>): Promise<Finding> {
  return check().catch((error: Error) => fault(subject, error.message));
}
