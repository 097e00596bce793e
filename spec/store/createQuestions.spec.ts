import { expect } from 'chai';
import { firstValueFrom, map, of, timer } from 'rxjs';
import { McpClientError, requireApproval } from 'rxmcp';
import { createQuestions, type ApprovalQuestion, type Questions } from 'rxmcp/store';
import { fakeTool, textResult } from 'rxmcp/testing';
import { marbles } from '../support/marbles.js';

const tool = fakeTool('rm', { connection: 'files' });
const call = { tool, args: { path: 'a' }, options: {} };
const form = { message: 'Name?', requestedSchema: { type: 'object' as const, properties: {} } };
const prompt = { messages: [], maxTokens: 5 };

const ids$ = (questions: Questions) =>
  questions.pending$.pipe(map((pending) => pending.map(({ id }) => id)));
const approvals = (questions: Questions) => questions.getSnapshot() as ApprovalQuestion[];

describe('createQuestions', () => {
  it('lists questions from when they are asked until each is answered', () => {
    marbles(({ expectObservable }) => {
      const questions = createQuestions();
      const values = { e: [], a: [1], b: [1, 2], y: true, n: false };
      timer(5).subscribe(() => approvals(questions)[1]!.answer(true));
      timer(7).subscribe(() => approvals(questions)[0]!.answer(false));

      expectObservable(ids$(questions)).toBe('        ea-b-a-e', values);
      expectObservable(questions.approval(call), '    -^').toBe('-------(n|)', values);
      expectObservable(questions.approval(call), '    ---^').toBe('-----(y|)', values);
      expectObservable(ids$(questions), '             ----^').toBe('----ba-e', values);
    });
  });

  it('drops a question when its asker unsubscribes', () => {
    marbles(({ expectObservable }) => {
      const questions = createQuestions();
      expectObservable(questions.elicitation(form, tool.connection), '-^-!').toBe('');
      expectObservable(ids$(questions)).toBe('ea-e', { e: [], a: [1] });
    });
  });

  it('drops a question when its signal aborts, and never lists an aborted one', async () => {
    const questions = createQuestions();
    const controller = new AbortController();
    const seen: number[][] = [];
    ids$(questions).subscribe((ids) => seen.push(ids));
    const ask = () => firstValueFrom(questions.approval(call, controller)).catch((error) => error);

    const first = ask();
    controller.abort();
    for (const error of [await first, await ask()]) {
      expect(error).to.be.instanceOf(McpClientError).and.include({ code: 'aborted' });
    }
    expect(seen).to.deep.equal([[], [1], []]);
  });

  it('tells who asks what, and has a way to dismiss each kind', async () => {
    const questions = createQuestions();
    const answers = [
      firstValueFrom(questions.sampling(prompt, tool.connection)).catch(({ code }) => code),
      firstValueFrom(questions.elicitation(form, tool.connection)),
      firstValueFrom(questions.approval(call)),
    ];
    expect(questions.getSnapshot().map(({ answer, dismiss, ...data }) => data)).to.deep.equal([
      { id: 1, type: 'sampling', connection: 'files', params: prompt },
      { id: 2, type: 'elicitation', connection: 'files', params: form },
      { id: 3, type: 'approval', connection: 'files', call },
    ]);
    questions.getSnapshot().forEach(({ dismiss }) => dismiss());
    expect(await Promise.all(answers)).to.deep.equal(['denied', { action: 'cancel' }, false]);
    expect(questions.getSnapshot()).to.deep.equal([]);
  });

  it('runs an approved call once, however often the button is pressed', () => {
    const questions = createQuestions();
    const rm = fakeTool('rm');
    const events: unknown[] = [];
    of([rm])
      .pipe(requireApproval(questions.approval))
      .subscribe(([guarded]) => guarded!.invoke().subscribe((event) => events.push(event)));
    expect(rm.calls).to.have.length(0);

    const [question] = approvals(questions);
    question!.answer(true);
    question!.answer(true);
    question!.dismiss();
    expect(rm.calls).to.have.length(1);
    expect(events).to.deep.equal([textResult('rm')]);
  });

  it('leaves no subscriber with a stale list when another one answers at once', async () => {
    const questions = createQuestions();
    let shown: number[] | undefined;
    questions.pending$.subscribe(([first]) => first?.type === 'approval' && first.answer(true));
    ids$(questions).subscribe((ids) => (shown = ids));

    expect(await firstValueFrom(questions.approval(call))).to.equal(true);
    expect(shown).to.deep.equal([]);
  });
});
