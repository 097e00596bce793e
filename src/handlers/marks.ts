import {
  Handler,
  type HandlerFunctions,
  type HandlerKind,
  type HandlerOptions,
} from './handler.js';

/** A method decorator, both for standard decorators and for `experimentalDecorators`. */
export interface HandlerDecorator<Method> {
  /** Standard decorators. */
  (method: Method, context: DecoratorContext): void;
  /** `experimentalDecorators`. */
  (prototype: object, key: string | symbol, descriptor: { value?: Method }): void;
}

interface Mark {
  readonly kind: HandlerKind;
  readonly options: HandlerOptions | undefined;
  readonly key: unknown;
  /** Stands for the class that declared the method, where one owner holds the marks of several. */
  readonly origin: unknown;
  readonly get: (instance: object) => unknown;
}

/** By prototype under `experimentalDecorators`; by instance under standard ones, which never see the prototype. */
const marks = new WeakMap<object, Mark[]>();

/** Later marks are a subclass's, so they go first. */
const mark = (owner: object, added: Mark) => marks.set(owner, [added, ...(marks.get(owner) ?? [])]);

/** A decorator that marks a method as a handler of this kind. */
export function decorator<K extends HandlerKind>(
  kind: K,
  options: HandlerOptions | undefined,
): HandlerDecorator<HandlerFunctions[K]> {
  return (target: object, second: DecoratorContext | string | symbol) => {
    if (typeof second !== 'object') {
      const get = (instance: object): unknown => Reflect.get(instance, second);
      return void mark(target, { kind, options, key: second, origin: target, get });
    }
    const context = second as ClassMethodDecoratorContext<object>;
    // Two classes may each have a private method of one name.
    const key = context.private ? target : context.name;
    context.addInitializer(function () {
      mark(this, {
        kind,
        options,
        key,
        origin: target,
        get: (instance) => context.access.get(instance),
      });
    });
  };
}

/** The handlers that an object's decorated methods make, inherited ones included. An override that is decorated anew counts once. */
export function scan(instance: object): Handler[] {
  const found: Mark[] = [];
  for (let owner: unknown = instance; owner; owner = Object.getPrototypeOf(owner)) {
    found.push(...(marks.get(owner) ?? []));
  }
  const isCurrent = ({ kind, key, origin }: Mark) =>
    found.find((other) => other.kind === kind && other.key === key)?.origin === origin;
  return found
    .filter(isCurrent)
    .reverse()
    .map(({ kind, options, get }) => {
      const run = (...args: unknown[]): unknown =>
        Reflect.apply(get(instance) as () => unknown, instance, args);
      return new Handler(kind, run, options);
    });
}
