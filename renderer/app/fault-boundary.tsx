import { Component, type ReactNode } from 'react';
import { Button } from '../ui/button';
import { Empty } from '../ui/fields';

/** A fault in one pane must leave the menus, and so saving, at hand. */
export class FaultBoundary extends Component<{ children: ReactNode }, { fault: string | null }> {
  override state = { fault: null as string | null };

  static getDerivedStateFromError(error: unknown): { fault: string } {
    return { fault: String(error) };
  }

  override render(): ReactNode {
    if (this.state.fault === null) return this.props.children;
    return (
      <Empty text={`This view failed (${this.state.fault}). Your plan is intact and can be saved.`}>
        <Button onClick={() => this.setState({ fault: null })}>Try again</Button>
      </Empty>
    );
  }
}
