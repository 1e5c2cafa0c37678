import { ContextMenu as Context, DropdownMenu as Dropdown } from 'radix-ui';
import type { ReactElement } from 'react';

export interface MenuItem {
  readonly label: string;
  readonly run: () => void;
  readonly hint?: string;
  readonly disabled?: boolean;
}

/** A rule goes between groups. It is asked for only when the menu opens. */
export type MenuGroups = () => readonly (readonly MenuItem[])[];

interface MenuProps {
  readonly groups: MenuGroups;
  readonly children: ReactElement;
}

function Items({
  groups,
  parts: { Item, Separator },
}: {
  groups: MenuGroups;
  parts: typeof Context | typeof Dropdown;
}): ReactElement[] {
  return groups()
    .filter((group) => group.length > 0)
    .flatMap((group, place) => [
      ...(place > 0 ? [<Separator key={place} className="menu-rule" />] : []),
      ...group.map(({ label, run, hint, disabled }) => (
        <Item key={`${place} ${label}`} className="menu-item" disabled={disabled} onSelect={run}>
          {label}
          {hint && <span className="muted">{hint}</span>}
        </Item>
      )),
    ]);
}

/** A chosen item may have moved the focus on purpose. */
const keepMovedFocus = (event: Event): void => {
  if (document.activeElement !== document.body) event.preventDefault();
};

export function Menu({ groups, children }: MenuProps): ReactElement {
  return (
    <Dropdown.Root modal={false}>
      <Dropdown.Trigger asChild>{children}</Dropdown.Trigger>
      <Dropdown.Portal>
        <Dropdown.Content
          className="menu"
          sideOffset={4}
          align="start"
          collisionPadding={8}
          onCloseAutoFocus={keepMovedFocus}
        >
          <Items groups={groups} parts={Dropdown} />
        </Dropdown.Content>
      </Dropdown.Portal>
    </Dropdown.Root>
  );
}

export function ContextMenu({ groups, children }: MenuProps): ReactElement {
  return (
    <Context.Root modal={false}>
      <Context.Trigger asChild>{children}</Context.Trigger>
      <Context.Portal>
        <Context.Content className="menu" collisionPadding={8} onCloseAutoFocus={keepMovedFocus}>
          <Items groups={groups} parts={Context} />
        </Context.Content>
      </Context.Portal>
    </Context.Root>
  );
}
