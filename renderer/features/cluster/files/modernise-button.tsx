import { WandSparkles } from 'lucide-react';
import type { ReactElement } from 'react';
import { Button } from '../../../ui/button';
import { edit } from '../editor-state';

export function ModerniseButton({ onDone }: { onDone?: () => void }): ReactElement {
  return (
    <Button
      small
      icon={WandSparkles}
      title="Apply the fix of every error, and remove obsolete keys"
      onClick={() => void edit({ kind: 'modernise' }).then(onDone)}
    >
      Modernise
    </Button>
  );
}
